#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/machine.hpp>

namespace kinplace {

Machine Machine::uniform(NodeId nodes) {
  if (nodes < 1) {
    throw InputError(fmt::format("a machine needs at least one node, not {}", nodes));
  }
  return Machine(nodes);
}

}  // namespace kinplace
