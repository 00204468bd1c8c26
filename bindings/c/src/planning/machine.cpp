#include <memory>
#include <string>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

template <class T>
T element_or(const T* array, NodeId node, std::type_identity_t<T> otherwise) {
  return array != nullptr ? array[node] : otherwise;
}

Node node_from(const kinplace_nodes& nodes, NodeId node) {
  const std::int64_t memory = element_or(nodes.memory, node, -1);
  return {.name = nodes.names != nullptr ? text(nodes.names[node], "a name") : std::to_string(node),
          .speed = element_or(nodes.speeds, node, 1),
          .memory = memory == -1 ? std::nullopt : std::optional(memory),
          .gpus = element_or(nodes.gpus, node, 0),
          .host = optional_text(element_or(nodes.hosts, node, nullptr)),
          .tags = words(element_or(nodes.tags, node, nullptr))};
}

}  // namespace

kinplace_status kinplace_machine_create(int32_t count, const kinplace_nodes* nodes,
                                        kinplace_machine** machine) {
  return guarded(machine, [&] {
    require_pointer(machine, "machine");
    auto made = std::make_unique<kinplace_machine>(Machine::uniform(count));  // checks the count
    if (nodes != nullptr) {
      const auto given = completed(nodes, KINPLACE_NODES_INIT, "nodes");
      std::vector<Node> all;
      all.reserve(count);
      for (NodeId node = 0; node < count; ++node) {
        all.push_back(node_from(given, node));
      }
      made->value = Machine(std::move(all));
    }
    return made;
  });
}

kinplace_status kinplace_read_machine(const char* path, kinplace_machine** machine) {
  return guarded(machine, [&] {
    require_pointer(machine, "machine");
    return std::make_unique<kinplace_machine>(read_machine(text(path, "path"), read_options()));
  });
}

int32_t kinplace_node_count(const kinplace_machine* machine) {
  return machine == nullptr ? 0 : machine->value.node_count();
}

void kinplace_machine_free(kinplace_machine* machine) {
  delete machine;
}
