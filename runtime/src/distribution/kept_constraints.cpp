#include "distribution/kept_constraints.hpp"

#include "partition/constraint_data.hpp"
#include "partition/parts/parcel.hpp"
#include "runtime/machines.hpp"

namespace kinplace::detail {

KeptConstraints::KeptConstraints(const Communicator& comm, const Hierarchy* entities,
                                 EntityId first, const Plan* plan) {
  const bool has_own = entities != nullptr && !entities->constraint_data().empty();
  if (comm.combine(Index{has_own}, MPI_MAX) == 0) {
    return;
  }
  const bool knows_machine =
      plan != nullptr && plan->machine && plan->machine->node_count() == comm.size();
  machine = broadcast_machine(comm, knows_machine ? plan->machine : std::nullopt);
  comm.together([&] {
    Parcel parcel;
    for (auto& [entity, own] :
         has_own ? list_constraints(*entities) : std::vector<EntityConstraints>()) {
      if (!machine && !(own.pin.empty() && own.needs.empty() && own.apart.empty())) {
        own = {own.memory, std::to_string(plan->node_of[entity]), own.together};
      }
      ids.push_back(first + entity);
      parcel.put_all(own.memory, own.pin, own.together, own.apart, own.needs);
      packed.offsets.push_back(std::ssize(parcel.bytes));
    }
    packed.items = std::move(parcel.bytes);
  });
}

Constraints KeptConstraints::of(Index entry) const {
  Constraints own;
  Parcel{{packed[entry].begin(), packed[entry].end()}}.take_all(own.memory, own.pin, own.together,
                                                                own.apart, own.needs);
  return own;
}

}  // namespace kinplace::detail
