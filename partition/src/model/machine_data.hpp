#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "partition/text/name_hash.hpp"

namespace kinplace::detail {

/// A host's position among those of its machine, in the order of their first nodes.
using HostId = std::int32_t;

/// Plans keep several arrays by node, so a mistyped count must not exhaust the memory.
inline constexpr NodeId max_nodes = 1 << 24;

/// The memory of a node that has no limit. The entities of a hierarchy need less in all.
inline constexpr std::int64_t unlimited_memory = std::int64_t{1} << 62;

/// What is behind a Machine. The vectors are by node, and empty where they would say nothing.
struct MachineData {
  NodeId node_count = 0;
  /// Empty for Machine::uniform.
  std::vector<Node> nodes{};
  NameMap<NodeId> node_named{};
  /// Whole numbers from 1, in the ratios of the speeds. Empty where all are equal.
  std::vector<std::int64_t> speeds{};
  /// Empty where no two nodes share a host.
  std::vector<HostId> hosts{};
  HostId host_count = 0;
  /// Whether each node is a whole host under the name that Slurm knows it by.
  bool is_slurms = false;

  /// As Machine's constructor, and sets `is_slurms`.
  [[nodiscard]] static Machine of_slurm_nodes(std::vector<Node> nodes);

  [[nodiscard]] std::string name(NodeId node) const;
  [[nodiscard]] std::string host_name(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> find(std::string_view text) const;
  /// Whether the node has that tag. One with a GPU has the tag "gpu".
  [[nodiscard]] bool offers(NodeId node, std::string_view tag) const;
  [[nodiscard]] std::int64_t memory(NodeId node) const;

  [[nodiscard]] std::int64_t speed(NodeId node) const { return speeds.empty() ? 1 : speeds[node]; }
  [[nodiscard]] HostId host(NodeId node) const { return hosts.empty() ? node : hosts[node]; }
  [[nodiscard]] bool shares_hosts() const { return !hosts.empty(); }
};

}  // namespace kinplace::detail
