#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/machine.hpp>

namespace kinplace {

Machine Machine::uniform(NodeId nodes) {
  // Plans keep several arrays by node, so a mistyped count must not exhaust the memory.
  constexpr NodeId max_nodes = 1 << 24;
  if (nodes < 1 || nodes > max_nodes) {
    throw InputError(fmt::format("a machine has 1 to {} nodes, not {}", max_nodes, nodes));
  }
  return Machine(nodes);
}

}  // namespace kinplace
