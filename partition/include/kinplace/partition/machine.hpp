// Describes the nodes that a plan places entities on, with their speeds, memory, hosts and tags.
//
//   Machine equal = Machine::uniform(8);
//   std::vector<Node> nodes{{.name = "slow"}, {.name = "fast", .speed = 4, .gpus = 1}};
//   Machine mixed(nodes);
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace {

/// A node's position in its machine, from 0. Node i is run by MPI rank i.
using NodeId = std::int32_t;

namespace detail {
struct MachineData;
}

/// A node is one unit of placement, and is run by one MPI rank.
struct Node {
  std::string name{};
  /// The node's relative speed. Its share of the load is proportional to this.
  double speed = 1;
  /// The bytes of memory for this node alone. If absent, there is no limit.
  std::optional<std::int64_t> memory{};
  int gpus = 0;
  /// The host that the node is on. If empty, the node is a host of its own, with the node's name.
  std::string host{};
  std::vector<std::string> tags{};
};

/// The nodes that a plan places entities on. A machine is immutable, and copies share storage.
class Machine {
 public:
  /// Returns equal nodes named 0 to `nodes` - 1. Throws InputError unless there are 1 to 2^24.
  static Machine uniform(NodeId nodes);

  /// Throws InputError unless there are 1 to 2^24 nodes, with names that are distinct and not
  /// empty, speeds that are finite and above 0, and no negative memory or count of GPUs.
  explicit Machine(std::vector<Node> nodes);

  [[nodiscard]] NodeId node_count() const;
  [[nodiscard]] Node node(NodeId node) const;
  /// Returns the node that has this name, in any Unicode normalisation form.
  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;
  /// Returns the name of the node's host, which is the node's own name if it has no `host`.
  [[nodiscard]] std::string host(NodeId node) const;
  /// Tells whether the node has the tag. A node with a GPU has the tag "gpu".
  [[nodiscard]] bool offers(NodeId node, std::string_view tag) const;

  /// Exposes the internal arrays, for the library's own use.
  [[nodiscard]] const detail::MachineData& data() const { return *data_; }

 private:
  friend struct detail::MachineData;
  Machine() = default;

  std::shared_ptr<const detail::MachineData> data_;
};

}  // namespace kinplace
