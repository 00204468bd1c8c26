#include "planning/core.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/samples.hpp"
#include "planning/standing.hpp"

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

/// Collective. Returns each family's weight, parent, size and members, one after another.
/// The own vertices are numbered from `first`.
std::vector<std::int64_t> gather_families(const Level& level, Index first, Index most_pins) {
  const Communicator& comm = *level.comm;
  auto numbers = comm.together([&] { return std::vector<std::int64_t>(level.vertices.count()); });
  std::iota(numbers.begin(), numbers.end(), first);
  level.ghosts.spread(numbers);
  const Index pins = comm.combine(std::ssize(level.members.items), MPI_SUM);
  return gather_on_all(comm, comm.together([&] {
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

/// Where moves are counted by entities, the greedy repair likes to move a few costly ones, which
/// cuts many nets. So the odd ranks count moves by weight, and more leniently.
Plan replan_core(const PlanningTask& task, const Hierarchy& core, const Vertices& vertices,
                 const PlanOptions& options) {
  const auto previous = vertices[Vertices::previous_node];
  const bool is_lenient = task.move_weights && task.blocks.comm.rank() % 2 == 1;
  std::vector<Weight> moves =
      *vertices.columns[is_lenient ? Vertices::first_weight : Vertices::move_weight];
  for (std::size_t at = 0; at < moves.size() && is_lenient; ++at) {
    moves[at] = moves[at] / 8 + vertices[Vertices::move_weight][at] / 16;
  }
  return replan_by(core, task.machine, {{previous.begin(), previous.end()}}, options,
                   task.max_moved, moves);
}

/// Returns figures by which the lesser plan is the better. Moves raise the cost in proportion.
std::vector<double> rank_plan(const Hierarchy& core, const Vertices& vertices,
                              const Machine& machine, const Plan& plan, PlanOptions options) {
  options.effort = Effort::fast;  // no lower bound is needed
  const Score score = score_plan(core, machine, plan, options);
  const bool by_splits = options.objective == Objective::siblings;
  const auto moves = vertices[Vertices::move_weight];
  const double part_moved = static_cast<double>(moved_weight(vertices, plan.node_of)) /
                            static_cast<double>(std::reduce(moves.begin(), moves.end(), Weight{1}));
  const auto cost =
      static_cast<double>((by_splits ? score.splits : score.traffic).digits + machine.node_count());
  return {score.balanced ? 0 : 1 + score.max_load.to_double(),
          (by_splits ? score.host_splits : score.host_traffic).value_or(Decimal{}).to_double(),
          cost * (1 + reluctance_to_move * part_moved), score.traffic.to_double()};
}

/// Collective. Returns the rank with the least figures, among the first ranks that have any.
int best_rank(const Communicator& comm, const std::vector<double>& own, int contenders) {
  const std::vector<double> all = gather_on_all(comm, own);
  const std::size_t size = all.size() / contenders;
  int best = 0;
  for (int rank = 1; rank < contenders; ++rank) {
    const auto figures = [&](int of) { return std::span(all).subspan(of * size, size); };
    best = std::ranges::lexicographical_compare(figures(rank), figures(best)) ? rank : best;
  }
  return best;
}

}  // namespace

std::vector<NodeId> plan_core(const PlanningTask& task, PlanOptions options, const Level& level,
                              const KindExamples& examples, Index most_pins) {
  const Communicator& comm = *level.comm;
  const Index first = sum_before(comm, level.vertices.count());
  const Vertices vertices = level.vertices.transform(
      [&](int column) { return gather_on_all(comm, *level.vertices.columns[column]); });
  std::vector<std::int64_t> families = gather_families(level, first, most_pins);
  const std::vector<std::int64_t> kinds = gather_on_all(comm, examples.kinds);
  const Hierarchy sample = gather_sample(task.blocks, examples.entities);
  const int contenders = std::min(comm.size(), 4);
  options.seed += comm.rank();
  Plan plan;
  std::vector<double> figures;
  comm.together([&] {
    if (comm.rank() < contenders) {
      const Hierarchy core =
          constrain_core(core_of(vertices, std::exchange(families, {}), task.blocks.block.data()),
                         vertices, kinds, sample);
      plan = task.old == nullptr ? make_plan(core, task.machine, options)
                                 : replan_core(task, core, vertices, options);
      figures = rank_plan(core, vertices, task.machine, plan, options);
    }
  });
  comm.broadcast_vector(plan.node_of, best_rank(comm, figures, contenders));
  plan.node_of.erase(plan.node_of.begin(), plan.node_of.begin() + first);
  plan.node_of.resize(level.vertices.count());
  return std::move(plan.node_of);
}

}  // namespace kinplace::detail
