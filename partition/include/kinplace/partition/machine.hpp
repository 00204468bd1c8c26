#pragma once

#include <cstdint>

namespace kinplace {

/// A node's position in its machine, from 0. Node i is run by MPI rank i.
using NodeId = std::int32_t;

/// The nodes that a plan places entities on.
class Machine {
 public:
  /// Equal nodes named 0 to `nodes` - 1. Throws InputError unless there are 1 to 2^24.
  static Machine uniform(NodeId nodes);

  [[nodiscard]] NodeId node_count() const { return node_count_; }

 private:
  explicit Machine(NodeId nodes) : node_count_(nodes) {}

  NodeId node_count_;
};

}  // namespace kinplace
