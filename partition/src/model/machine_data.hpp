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

/// The most nodes in a machine. Arrays are sized by node, so a mistyped count could fill memory.
inline constexpr NodeId max_nodes = 1 << 24;

/// The memory of a node that has no limit. It exceeds the total memory of any hierarchy.
inline constexpr std::int64_t unlimited_memory = std::int64_t{1} << 62;

/// The data behind a Machine. Vectors are indexed by node, and are empty if defaults apply.
struct MachineData {
  NodeId node_count = 0;
  /// The nodes as the user gave them. It is empty for Machine::uniform.
  std::vector<Node> nodes{};
  NameMap<NodeId> node_named{};
  /// The speeds, scaled to positive integers. It is empty if all are equal.
  std::vector<std::int64_t> speeds{};
  /// The host of each node. It is empty if no two nodes share a host.
  std::vector<HostId> hosts{};
  HostId host_count = 0;
  /// Whether each node is a whole host under the name that Slurm knows it by.
  bool is_slurms = false;

  /// Returns a Machine of these nodes with `is_slurms` set.
  [[nodiscard]] static Machine of_slurm_nodes(std::vector<Node> nodes);

  [[nodiscard]] std::string name(NodeId node) const;
  [[nodiscard]] std::string host_name(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> find(std::string_view text) const;
  /// Tells whether the node has the tag. A node with a GPU has the tag "gpu".
  [[nodiscard]] bool offers(NodeId node, std::string_view tag) const;
  [[nodiscard]] std::int64_t memory(NodeId node) const;

  [[nodiscard]] std::int64_t speed(NodeId node) const { return speeds.empty() ? 1 : speeds[node]; }
  [[nodiscard]] HostId host(NodeId node) const { return hosts.empty() ? node : hosts[node]; }
  [[nodiscard]] bool shares_hosts() const { return !hosts.empty(); }
};

}  // namespace kinplace::detail
