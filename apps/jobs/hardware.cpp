#include "jobs/hardware.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include <unistd.h>

#include "common/hardware/topology.hpp"
#include "common/jobs/room.hpp"
#include "partition/parts/parcel.hpp"
#include "runtime/granted_cores.hpp"
#include "runtime/memory_limits.hpp"

namespace kinplace::app {
namespace {

std::vector<int> by_core(std::vector<int> cpus) {
  std::ranges::stable_sort(cpus, {}, core_of);
  return cpus;
}

template <class Item>
void append_unseen(std::vector<Item>& list, const std::vector<Item>& more, std::set<Item>& seen) {
  std::ranges::copy_if(more, std::back_inserter(list),
                       [&](const Item& item) { return seen.insert(item).second; });
}

/// The ranks that pool their resources, as a range within those of their real host.
struct RankGroup {
  std::vector<NodeId> nodes{};
  std::size_t ranks_before = 0;
  std::size_t ranks_on_host = 0;

  /// Returns the group's part of `items`. With too few to go round, that may be empty.
  template <class Item>
  [[nodiscard]] std::vector<Item> part_of(const std::vector<Item>& items) const {
    const auto at = [&](std::size_t ranks) {
      return items.begin() + (ranks * items.size() + ranks_on_host - 1) / ranks_on_host;
    };
    return {at(ranks_before), at(ranks_before + nodes.size())};
  }
};

/// Divides the cores and GPUs of one real host among the groups of its ranks, in turn.
class HostDivider {
 public:
  HostDivider(const std::vector<RankOffer>& offers, const std::vector<NodeId>& nodes)
      : offers_(offers) {
    std::set<int> seen;
    std::map<std::string, std::set<std::string>> seen_gpus;
    for (const NodeId node : nodes) {
      const RankOffer& offer = offers[node];
      append_unseen(own_cpus_, offer.own_cpus, seen);
      granted_ = std::max<std::size_t>(granted_, offer.granted_cores);
      if (const auto& [devices, labels] = offer.gpus; labels) {
        append_unseen(gpus_[devices], *labels, seen_gpus[devices]);
      }
    }
    for (const NodeId node : nodes) {
      append_unseen(further_cpus_, offers[node].launcher_cpus, seen);
    }
    further_cpus_.resize(
        std::min(further_cpus_.size(), granted_ - std::min(granted_, own_cpus_.size())));
  }

  void give_cores(const RankGroup& group, int slots, Cluster::Host& host, HostParts& parts) const {
    parts.binds = own_cpus_.size() <= granted_;
    parts.cpus = group.part_of(
        std::vector(own_cpus_.begin(), own_cpus_.begin() + std::min(granted_, own_cpus_.size())));
    host.share = std::max<int>(1, parts.cpus.size() / (group.nodes.size() * slots));
    std::ranges::copy(group.part_of(further_cpus_), std::back_inserter(parts.cpus));
    host.size.cpus = std::max<int>(1, parts.cpus.size());
    if (!parts.binds || parts.cpus.empty()) {
      parts = {own_cpus_, false};
    }
  }

  /// Returns up to `count` GPUs that no group has yet, or all of those if there is no count.
  std::vector<std::string> take_gpus(const RankGroup& group, std::optional<int> count) {
    const auto known = gpus_.find(offers_[group.nodes[0]].gpus.devices);
    std::vector<std::string> taken;
    if (known == gpus_.end()) {
      std::generate_n(std::back_inserter(taken), count.value_or(0),
                      [this] { return std::to_string(next_unknown_gpu_++); });
      return taken;
    }
    std::vector<std::string>& left = known->second;
    const auto end = left.begin() + std::min<std::size_t>(left.size(), count.value_or(left.size()));
    taken.assign(left.begin(), end);
    left.erase(left.begin(), end);
    return taken;
  }

 private:
  const std::vector<RankOffer>& offers_;
  std::vector<int> own_cpus_;
  std::vector<int> further_cpus_;
  std::size_t granted_ = 1;
  /// The labels of the GPUs that are left, for each set of device files.
  std::map<std::string, std::vector<std::string>> gpus_;
  int next_unknown_gpu_ = 0;
};

/// Splits the ranks of a real host by the GPUs that they may open, and by the machine's hosts.
std::vector<RankGroup> group_ranks(const std::vector<RankOffer>& offers,
                                   const std::vector<NodeId>& nodes, const Machine* machine) {
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  std::vector<RankGroup> groups;
  for (const NodeId node : nodes) {
    const std::pair key(offers[node].gpus.devices, machine != nullptr ? machine->host(node) : "");
    const std::size_t number = numbers.try_emplace(key, numbers.size()).first->second;
    groups.resize(numbers.size(), {.ranks_on_host = nodes.size()});
    groups[number].nodes.push_back(node);
  }
  for (std::size_t at = 1; at < groups.size(); ++at) {
    groups[at].ranks_before = groups[at - 1].ranks_before + groups[at - 1].nodes.size();
  }
  return groups;
}

}  // namespace

std::vector<RankOffer> gather_offers(const Communicator& comm) {
  const Communicator host = Communicator::on_host(comm.get());
  const std::int64_t memory = memory_share(host, memory_limits());
  const Parcel own = comm.together([&] {
    const bool is_under_mpirun = std::getenv("OMPI_COMM_WORLD_RANK") != nullptr;
    const VisibleGpus gpus = visible_gpus();
    Parcel parcel;
    parcel.put_all(std::string(own_host_name().data()), by_core(allowed_cpus()),
                   by_core(allowed_cpus(is_under_mpirun ? ::getppid() : 0)),
                   granted_cores(host.size()), memory, gpus.devices, gpus.labels.has_value());
    if (gpus.labels) {
      parcel.put(*gpus.labels);
    }
    return parcel;
  });
  DeferredError error;
  Parcel all{comm.gather(own.bytes, error)};
  error.raise_everywhere(comm.get());
  std::vector<RankOffer> offers;
  while (all.has_more()) {
    RankOffer& offer = offers.emplace_back();
    all.take_all(offer.host, offer.own_cpus, offer.launcher_cpus, offer.granted_cores, offer.memory,
                 offer.gpus.devices);
    if (all.take<bool>()) {
      offer.gpus.labels = all.take<std::vector<std::string>>();
    }
  }
  return offers;
}

std::vector<Resources> Hardware::rooms() const {
  std::vector<Resources> sizes(cluster.nodes.size());
  std::ranges::transform(cluster.nodes, sizes.begin(), [this](const Cluster::Node& node) {
    return cluster.hosts[node.host].size;
  });
  return sizes;
}

Hardware pool_offers(const std::vector<RankOffer>& offers, const Machine& machine, int slots) {
  Hardware hardware{.cluster = {.slots = slots}};
  std::map<std::string, std::vector<NodeId>> by_real_host;
  bool states_gpus = false;
  bool states_memory = false;
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    by_real_host[hardware.host_names.emplace_back(offers[node].host)].push_back(node);
    hardware.cluster.nodes.push_back({.speed = machine.node(node).speed});
    states_gpus = states_gpus || machine.offers(node, "gpu");
    states_memory = states_memory || machine.node(node).memory;
  }
  for (const auto& [name, nodes] : by_real_host) {
    HostDivider divider(offers, nodes);
    for (const RankGroup& group :
         group_ranks(offers, nodes, states_gpus || states_memory ? &machine : nullptr)) {
      Cluster::Host& host = hardware.cluster.hosts.emplace_back();
      HostParts& parts = hardware.parts.emplace_back();
      int gpus = 0;
      for (const NodeId node : group.nodes) {
        hardware.cluster.nodes[node].host = static_cast<int>(hardware.parts.size()) - 1;
        host.size.memory += std::min(machine.node(node).memory.value_or(offers[node].memory),
                                     (std::int64_t{1} << 62) - host.size.memory);
        gpus = std::min(gpus + gpus_of(machine, node), max_requested_count);
      }
      divider.give_cores(group, slots, host, parts);
      parts.gpus = divider.take_gpus(group, states_gpus ? std::optional(gpus) : std::nullopt);
      host.size.gpus = static_cast<int>(parts.gpus.size());
    }
  }
  return hardware;
}

}  // namespace kinplace::app
