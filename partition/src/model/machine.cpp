#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/machine.hpp>

#include "model/machine_data.hpp"
#include "model/scaling.hpp"
#include "partition/inputs.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/name_hash.hpp"
#include "text/unicode.hpp"

namespace kinplace {
namespace detail {
namespace {

NodeId checked_count(std::int64_t nodes) {
  if (nodes < 1 || nodes > max_nodes) {
    throw InputError(fmt::format("a machine has 1 to {} nodes, not {}", max_nodes, nodes));
  }
  return static_cast<NodeId>(nodes);
}

void index_names(MachineData& data) {
  for (NodeId id = 0; id < data.node_count; ++id) {
    const std::string& name = data.nodes[id].name;
    if (name.empty()) {
      throw InputError(fmt::format("node {} has an empty name", id));
    }
    if (const auto [first, is_new] = data.node_named.emplace(composed(name), id); !is_new) {
      throw InputError(
          fmt::format("nodes {} and {} are both named {}", first->second, id, in_quotes(name)));
    }
  }
}

/// Normalises the host and tags to NFC, like the pins and needs that they are compared with.
void compose_host_and_tags(Node& node) {
  node.host = composed(node.host);
  std::ranges::transform(node.tags, node.tags.begin(), composed);
}

void require_valid_figures(const Node& node) {
  if (!std::isfinite(node.speed) || node.speed <= 0) {
    throw InputError(fmt::format("the speed of node {} is {}; a speed is a finite number above 0",
                                 in_quotes(node.name), node.speed));
  }
  if (node.memory.value_or(0) < 0 || node.gpus < 0) {
    throw InputError(fmt::format("node {} has a negative {}", in_quotes(node.name),
                                 node.gpus < 0 ? "count of GPUs" : "memory"));
  }
}

void scale_speeds(MachineData& data) {
  std::vector<double> given(data.node_count);
  std::ranges::transform(data.nodes, given.begin(), &Node::speed);
  if (std::ranges::adjacent_find(given, std::not_equal_to{}) != given.end()) {
    data.speeds = scale_weights(given).weights;
    std::ranges::replace(data.speeds, 0, 1);
  }
}

void number_hosts(MachineData& data) {
  NameMap<HostId> host_named;
  std::vector<HostId> hosts(data.node_count);
  for (NodeId id = 0; id < data.node_count; ++id) {
    hosts[id] = host_named.emplace(data.host_name(id), host_named.size()).first->second;
  }
  data.host_count = static_cast<HostId>(host_named.size());
  if (data.host_count < data.node_count) {
    data.hosts = std::move(hosts);
  }
}

}  // namespace

Machine MachineData::of_slurm_nodes(std::vector<Node> nodes) {
  Machine machine(std::move(nodes));
  MachineData data = machine.data();
  data.is_slurms = true;
  machine.data_ = std::make_shared<const MachineData>(std::move(data));
  return machine;
}

bool has_slurm_names(const Machine& machine) {
  return machine.data().is_slurms;
}

std::string MachineData::name(NodeId node) const {
  return nodes.empty() ? std::to_string(node) : nodes[node].name;
}

std::string MachineData::host_name(NodeId node) const {
  return nodes.empty() || nodes[node].host.empty() ? name(node) : nodes[node].host;
}

std::optional<NodeId> MachineData::find(std::string_view text) const {
  if (!nodes.empty()) {
    const auto found = node_named.find(composed(text));
    return found == node_named.end() ? std::nullopt : std::optional(found->second);
  }
  NodeId node = -1;
  std::from_chars(text.data(), text.data() + text.size(), node);
  return node >= 0 && node < node_count && name(node) == text ? std::optional(node) : std::nullopt;
}

bool MachineData::offers(NodeId node, std::string_view tag) const {
  return !nodes.empty() && ((tag == "gpu" && nodes[node].gpus > 0) ||
                            std::ranges::find(nodes[node].tags, tag) != nodes[node].tags.end());
}

std::int64_t MachineData::memory(NodeId node) const {
  return nodes.empty() ? unlimited_memory
                       : std::min(nodes[node].memory.value_or(unlimited_memory), unlimited_memory);
}

}  // namespace detail

Machine Machine::uniform(NodeId nodes) {
  Machine machine;
  machine.data_ = std::make_shared<const detail::MachineData>(
      detail::MachineData{.node_count = detail::checked_count(nodes), .host_count = nodes});
  return machine;
}

Machine::Machine(std::vector<Node> nodes) {
  detail::MachineData data{.node_count = detail::checked_count(std::ssize(nodes)),
                           .nodes = std::move(nodes)};
  detail::index_names(data);
  std::ranges::for_each(data.nodes, detail::require_valid_figures);
  std::ranges::for_each(data.nodes, detail::compose_host_and_tags);
  detail::scale_speeds(data);
  detail::number_hosts(data);
  data_ = std::make_shared<const detail::MachineData>(std::move(data));
}

NodeId Machine::node_count() const {
  return data_->node_count;
}

std::optional<NodeId> Machine::find(std::string_view name) const {
  return data_->find(name);
}

std::string Machine::host(NodeId node) const {
  return data_->host_name(node);
}

bool Machine::offers(NodeId node, std::string_view tag) const {
  return data_->offers(node, tag);
}

Node Machine::node(NodeId node) const {
  return data_->nodes.empty() ? Node{.name = data_->name(node)} : data_->nodes[node];
}

}  // namespace kinplace
