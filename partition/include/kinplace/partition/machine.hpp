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

/// One unit of placement.
struct Node {
  std::string name{};
  /// Its share of the load follows its speed. Only the ratios count.
  double speed = 1;
  /// Bytes for this node alone. Where absent, there is no limit.
  std::optional<std::int64_t> memory{};
  int gpus = 0;
  /// Where empty, the node is its own host, under its own name.
  std::string host{};
  std::vector<std::string> tags{};
};

/// The nodes that a plan places entities on. A machine never changes, and copies share their
/// storage.
class Machine {
 public:
  /// Equal nodes named 0 to `nodes` - 1. Throws InputError unless there are 1 to 2^24.
  static Machine uniform(NodeId nodes);

  /// Throws InputError unless there are 1 to 2^24 nodes, with names that are distinct and not
  /// empty, speeds that are finite and above 0, and no negative memory or count of GPUs.
  explicit Machine(std::vector<Node> nodes);

  [[nodiscard]] NodeId node_count() const;
  [[nodiscard]] Node node(NodeId node) const;
  /// Returns the node that has this name, in any Unicode form.
  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;
  /// Returns the name of the node's host, which is the node's own name if it has no `host`.
  [[nodiscard]] std::string host(NodeId node) const;
  /// Tells whether the node has the tag. A node with a GPU has the tag "gpu".
  [[nodiscard]] bool offers(NodeId node, std::string_view tag) const;

  /// For the library's own use.
  [[nodiscard]] const detail::MachineData& data() const { return *data_; }

 private:
  friend struct detail::MachineData;
  Machine() = default;

  std::shared_ptr<const detail::MachineData> data_;
};

}  // namespace kinplace
