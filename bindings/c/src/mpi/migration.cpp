#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_migration {
  std::shared_ptr<Shared> shared;
  Migration value;
};

namespace {

/// The checked arguments of a rebalance, with copies of the arrays that the C++ options view.
class Rebalancing {
 public:
  Rebalancing(const kinplace_rebalance_options* options,
              const kinplace_rebalance_constraints* constraints)
      : given_(completed(options, KINPLACE_REBALANCE_OPTIONS_INIT, "options")) {
    const auto rules = completed(constraints, KINPLACE_REBALANCE_CONSTRAINTS_INIT, "constraints");
    memory_ = checked(rules.memory, rules.memory_count, "memory");
    memory_cap_ = rules.memory_cap == -1 ? std::nullopt : std::optional(rules.memory_cap);
    for (const auto& [entity, rank] : checked(rules.pins, rules.pin_count, "pins")) {
      require_range(rank, 0, INT32_MAX, "the rank of a pin");
      pins_.push_back({entity, static_cast<int>(rank)});
    }
    for (const auto& [entity, group] : checked(rules.together, rules.together_count, "together")) {
      together_.push_back({entity, group});
    }
    for (const auto& [entity, group] : checked(rules.apart, rules.apart_count, "apart")) {
      apart_.push_back({entity, group});
    }
  }

  [[nodiscard]] RebalanceOptions options() const {
    return {.imbalance = given_.imbalance,
            .steps = given_.steps,
            .move_cost = given_.move_cost == -1 ? std::nullopt : std::optional(given_.move_cost),
            .always = given_.always != 0,
            .speed = given_.speed,
            .memory = memory_,
            .memory_cap = memory_cap_,
            .pins = pins_,
            .together = together_,
            .apart = apart_};
  }

 private:
  kinplace_rebalance_options given_;
  std::span<const std::int64_t> memory_;
  std::optional<std::int64_t> memory_cap_;
  std::vector<Pin> pins_;
  std::vector<Membership> together_;
  std::vector<Membership> apart_;
};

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
  return kinplace_rebalance_constrained(distribution, costs, options, nullptr, migration);
}

kinplace_status kinplace_rebalance_constrained(kinplace_distribution* distribution,
                                               kinplace_field costs,
                                               const kinplace_rebalance_options* options,
                                               const kinplace_rebalance_constraints* constraints,
                                               kinplace_migration** migration) {
  return guarded(migration, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const auto [view, given] = shared->agreed([&] {
      require_pointer(migration, "migration");
      return std::pair(double_input(costs, "costs"), Rebalancing(options, constraints));
    });
    return std::make_unique<kinplace_migration>(
        shared, shared->distribution.rebalance(view, given.options()));
  });
}

kinplace_status kinplace_get_balance(const kinplace_migration* migration,
                                     kinplace_balance_report* report) {
  return guarded([&] {
    const auto& [imbalance, balanced, cause] = checked(migration, "migration").value.balance();
    fill(report, {0, std::ssize(imbalance), imbalance.data(), balanced ? 1 : 0, cause.c_str()},
         "report");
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
