#include "planning/core.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "planning/collectives.hpp"
#include "planning/samples.hpp"

namespace kinplace::detail {
namespace {

/// Returns the own families that have the most weight for each member, up to that part of all pins.
std::vector<Index> strongest_families(const Level& level, double part) {
  std::vector<Index> families(level.family_count());
  std::iota(families.begin(), families.end(), 0);
  if (part >= 1) {
    return families;
  }
  std::ranges::sort(families, {}, [&](Index family) {
    const auto size = static_cast<double>(level.members[family].size());
    return std::pair(-static_cast<double>(level.weights[family]) / size, scramble(family));
  });
  auto room = static_cast<Index>(part * static_cast<double>(level.members.items.size()));
  std::erase_if(families,
                [&](Index family) { return (room -= std::ssize(level.members[family])) < 0; });
  std::ranges::sort(families);
  return families;
}

/// Collective. Returns on rank 0 each family's weight, parent, size and members, one after another.
std::vector<std::int64_t> gather_families(const Level& level, Index most_pins) {
  const Communicator& comm = *level.comm;
  const auto first = Tallies(comm, {level.vertices.count()}).before(0);
  auto numbers = comm.together([&] { return std::vector<std::int64_t>(level.vertices.count()); });
  std::iota(numbers.begin(), numbers.end(), first);
  level.ghosts.spread(numbers);
  const Index pins = comm.combine(std::ssize(level.members.items), MPI_SUM);
  return gather_on_root(comm, comm.together([&] {
    std::vector<std::int64_t> words;
    for (const Index family : strongest_families(level, double(most_pins) / double(pins + 1))) {
      const std::int32_t parent = level.parent(family);
      words.insert(words.end(),
                   {level.weights[family], parent == Level::none ? no_parent : numbers[parent],
                    std::ssize(level.members[family])});
      for (const std::int32_t member : level.members[family]) {
        words.push_back(numbers[member]);
      }
    }
    return words;
  }));
}

/// Returns the core with no constraints. Unlike in a user's hierarchy, a parent may have several
/// families and be its own ancestor, which the planner does not mind.
HierarchyData core_of(const Vertices& vertices, std::span<const std::int64_t> words,
                      const HierarchyData& block) {
  HierarchyData core;
  core.weights = *vertices.columns[Vertices::first_weight];
  core.weight_places = block.weight_places;
  for (int column = Vertices::first_weight + 1; column < vertices.column_count(); ++column) {
    core.further_weights.push_back({{}, *vertices.columns[column]});
  }
  for (const bool has_parent : {true, false}) {
    for (auto rest = words; !rest.empty(); rest = rest.subspan(3 + rest[2])) {
      if ((rest[1] != no_parent) == has_parent) {
        core.family_weights.push_back(rest[0]);
        core.parents.push_back(static_cast<EntityIndex>(rest[1]));
        core.child_list.insert(core.child_list.end(), &rest[3], &rest[3] + rest[2]);
        core.child_offsets.push_back(std::ssize(core.child_list));
      }
    }
  }
  return core;
}

/// Gives each vertex its memory, and the name and constraints of an example of its kind.
Hierarchy constrain_core(HierarchyData core, const Vertices& vertices,
                         std::span<const std::int64_t> kinds, const Hierarchy& examples) {
  IdTable known;
  std::vector<std::vector<EntityConstraints>> of_kind;
  for (EntityConstraints& entry : list_constraints(examples)) {
    const auto [kind, is_new] = known.insert(kinds[entry.entity]);
    of_kind.resize(known.ids().size());
    if (is_new || of_kind[kind].front().entity == entry.entity) {
      of_kind[kind].push_back(std::move(entry));
    }
  }
  ConstraintData constraints;
  constraints.memory.assign(vertices[Vertices::memory].begin(), vertices[Vertices::memory].end());
  for (EntityIndex vertex = 0; vertex < vertices.count(); ++vertex) {
    if (const std::int64_t kind = vertices.at(Vertices::kind, vertex); kind != 0) {
      const std::vector<EntityConstraints>& entries = of_kind[known.find(kind)];
      core.name_arena += examples.name(entries.front().entity);
      std::ranges::for_each(
          entries, [&](const auto& entry) { constraints.add(vertex, "", entry.constraints); });
    }
    core.name_offsets.push_back(std::ssize(core.name_arena));
  }
  return {Hierarchy(std::move(core)), std::move(constraints)};
}

}  // namespace

std::vector<NodeId> plan_core(const PlanningTask& task, const PlanOptions& options,
                              const Level& level, const KindExamples& examples, Index most_pins) {
  const Communicator& comm = *level.comm;
  const Router router(comm, level.vertices.count(), [](Index) { return 0; });
  const Vertices vertices = level.vertices.transform([&](int column) {
    return router.deliver([values = level.vertices[column]](Index at) { return values[at]; });
  });
  std::vector<std::int64_t> families = gather_families(level, most_pins);
  const std::vector<std::int64_t> kinds = gather_on_root(comm, examples.kinds);
  const Hierarchy sample = gather_sample(task.blocks, examples.entities);
  const Plan plan = comm.together([&] {
    const Hierarchy core =
        constrain_core(core_of(vertices, std::exchange(families, {}), task.blocks.block.data()),
                       vertices, kinds, sample);
    if (task.old == nullptr) {
      return make_plan(core, task.machine, options);
    }
    const auto previous = vertices[Vertices::previous_node];
    return replan_by(core, task.machine, {{previous.begin(), previous.end()}}, options,
                     task.max_moved, vertices[Vertices::move_weight]);
  });
  return router.reply([&](Index at) { return plan.node_of[at]; });
}

}  // namespace kinplace::detail
