#include "runtime/machines.hpp"

#include "partition/parts/parcel.hpp"

namespace kinplace::detail {

std::optional<Machine> broadcast_machine(const Communicator& comm,
                                         const std::optional<Machine>& machine) {
  Parcel parcel;
  comm.together([&] {
    for (NodeId at = 0; comm.is_root() && machine && at < machine->node_count(); ++at) {
      const Node node = machine->node(at);
      parcel.put_all(node.name, node.speed, node.memory, node.gpus, node.host, node.tags);
    }
  });
  comm.broadcast_vector(parcel.bytes);
  return comm.together([&]() -> std::optional<Machine> {
    if (comm.is_root() || parcel.bytes.empty()) {
      return comm.is_root() ? machine : std::nullopt;
    }
    std::vector<Node> nodes;
    while (parcel.has_more()) {
      Node& node = nodes.emplace_back();
      parcel.take_all(node.name, node.speed, node.memory, node.gpus, node.host, node.tags);
    }
    return Machine(std::move(nodes));
  });
}

}  // namespace kinplace::detail
