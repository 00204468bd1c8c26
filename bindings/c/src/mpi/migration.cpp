#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_migration {
  std::shared_ptr<Shared> shared;
  Migration value;
};

namespace {

RebalanceOptions rebalance_options(const kinplace_rebalance_options* options) {
  const auto given = completed(options, KINPLACE_REBALANCE_OPTIONS_INIT, "options");
  return {.imbalance = given.imbalance,
          .steps = given.steps,
          .move_cost = given.move_cost == -1 ? std::nullopt : std::optional(given.move_cost),
          .always = given.always != 0,
          .speed = given.speed};
}

}  // namespace

kinplace_status kinplace_change(kinplace_distribution* distribution, int64_t removed_count,
                                const int64_t* removed, const kinplace_entities* added,
                                kinplace_migration** migration) {
  return kinplace_change_and_clear(distribution, removed_count, removed, added, nullptr, migration);
}

kinplace_status kinplace_change_and_clear(kinplace_distribution* distribution,
                                          int64_t removed_count, const int64_t* removed,
                                          const kinplace_entities* added,
                                          const kinplace_cleared* cleared,
                                          kinplace_migration** migration) {
  return guarded(migration, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const Changes changes = shared->agreed([&] {
      require_pointer(migration, "migration");
      const Entities own(added);
      const auto bare = completed(cleared, KINPLACE_CLEARED_INIT, "cleared");
      return Changes{
          .removed = checked(removed, removed_count, "removed"),
          .added = own.ids,
          .parent_links = own.parent_links,
          .neighbour_links = own.neighbour_links,
          .cleared_parents = checked(bare.parents, bare.parent_count, "parents"),
          .cleared_neighbours = checked(bare.neighbours, bare.neighbour_count, "neighbours")};
    });
    return std::make_unique<kinplace_migration>(shared, shared->distribution.change(changes));
  });
}

kinplace_status kinplace_migrate_to(kinplace_distribution* distribution, int64_t count,
                                    const int32_t* ranks, kinplace_migration** migration) {
  return guarded(migration, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const std::span<const int> given = shared->agreed([&] {
      require_pointer(migration, "migration");
      return checked(ranks, count, "ranks");
    });
    return std::make_unique<kinplace_migration>(shared, shared->distribution.migrate_to(given));
  });
}

kinplace_status kinplace_rebalance(kinplace_distribution* distribution, kinplace_field costs,
                                   const kinplace_rebalance_options* options,
                                   kinplace_migration** migration) {
  return guarded(migration, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const auto [view, choices] = shared->agreed([&] {
      require_pointer(migration, "migration");
      return std::pair(double_input(costs, "costs"), rebalance_options(options));
    });
    return std::make_unique<kinplace_migration>(shared,
                                                shared->distribution.rebalance(view, choices));
  });
}

int64_t kinplace_moved(const kinplace_migration* migration) {
  return migration == nullptr ? 0 : migration->value.moved();
}

kinplace_status kinplace_migrate(const kinplace_migration* migration, kinplace_field values,
                                 kinplace_field out) {
  return guarded([&] {
    const auto& self = checked(migration, "migration");
    const auto [from, to] = self.shared->agreed(
        [&] { return std::pair(any_input(values, "values"), any_output(out)); });
    self.value.migrate(from, to);
  });
}

kinplace_status kinplace_migrate_ragged(const kinplace_migration* migration, int64_t entity_count,
                                        const int64_t* counts, kinplace_field values,
                                        kinplace_field out) {
  return guarded([&] {
    const auto& self = checked(migration, "migration");
    self.shared->agreed([&] { return RaggedCopy(entity_count, counts, values, out); })
        .through(self.value);
  });
}

void kinplace_migration_free(kinplace_migration* migration) {
  delete migration;
}
