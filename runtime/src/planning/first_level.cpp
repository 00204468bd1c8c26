#include "planning/first_level.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/coarsening.hpp"

namespace kinplace::detail {
namespace {

/// Calls visit(entity, hash) for each mark. A label has the same hash on all ranks.
template <class Visit>
void for_each_mark(const Marks& marks, std::uint64_t salt, const Visit& visit) {
  for (std::int32_t label = 0; label < marks.label_count(); ++label) {
    const auto hash = static_cast<std::int64_t>(
        scramble(std::hash<std::string>{}(marks.label(label)) + salt) >> 16 | 1);
    for (const Marks::Mark& mark : marks.with_label(label)) {
      visit(mark.entity, hash);
    }
  }
}

std::vector<std::int64_t> kinds_of(const BlockData& blocks) {
  const ConstraintData& constraints = blocks.block.constraint_data();
  std::vector<std::int64_t> kinds(blocks.block.entity_count());
  const auto add = [&](EntityIndex entity, std::int64_t hash) {
    const std::uint64_t before = kinds[entity];
    kinds[entity] = before == 0 ? hash : static_cast<std::int64_t>(scramble(before * 3 + hash));
  };
  for_each_mark(constraints.together, 0, add);
  for_each_mark(constraints.pins, 1, add);
  for_each_mark(constraints.needs, 2, add);
  for (const Marks::Mark& mark : constraints.apart.all()) {
    add(mark.entity, ~(blocks.first() + mark.entity));
  }
  return kinds;
}

/// Collective.
Vertices vertices_of(const PlanningTask& task) {
  const Communicator& comm = task.blocks.comm;
  const HierarchyData& data = task.blocks.block.data();
  const ConstraintData& all = task.blocks.block.constraint_data();
  std::array<std::int64_t, 2> used{
      int{!all.pins.empty() || !all.together.empty() || !all.apart.empty() || !all.needs.empty()},
      int{!all.memory.empty()}};
  combine_all(comm, used);
  return comm.together([&] {
    Vertices vertices;
    vertices.columns.resize(Vertices::first_weight);
    if (used[0] > 0) {
      vertices.columns[Vertices::kind] = kinds_of(task.blocks);
    }
    if (used[1] > 0) {
      vertices.columns[Vertices::memory].emplace(all.memory).resize(data.entity_count());
    }
    if (task.old != nullptr) {
      const auto moves = task.move_weights.value_or(data.weights);
      vertices.columns[Vertices::move_weight].emplace(moves.begin(), moves.end());
      vertices.columns[Vertices::previous_node].emplace(task.old->node_of.begin(),
                                                        task.old->node_of.end());
    }
    for (int which = 0; which < data.weight_count(); ++which) {
      vertices.columns.emplace_back(data.weights_of(which));
    }
    return vertices;
  });
}

/// An entity's wish to be in a cluster of the first level.
struct Joiner {
  EntityIndex entity;
  Wish wish;
};

/// Collective. Lists the members of the `together` groups that can become unconstrained vertices,
/// and clears their kinds. Under a cap on moves, the members must also share their previous node.
void join_groups(const PlanningTask& task, Vertices& vertices, std::vector<Joiner>& joiners) {
  struct Member {
    std::int64_t group;
    std::int64_t mark;  ///< It is the same for all members of such a group, and not 0.
  };
  const Communicator& comm = task.blocks.comm;
  const Marks& together = task.blocks.block.constraint_data().together;
  std::vector<std::int64_t>& kinds = *vertices.columns[Vertices::kind];
  std::vector<Member> members;
  comm.together([&] {
    for_each_mark(together, 0, [&](EntityIndex entity, std::int64_t group) {
      const auto previous = task.max_moved < 1 ? vertices.at(Vertices::previous_node, entity) : 0;
      members.push_back({group, kinds[entity] == group ? previous - OldPlan::lost_node + 1 : 0});
    });
  });
  const auto home = [&](Index at) { return static_cast<int>(members[at].group / 2 % comm.size()); };
  const Router router(comm, std::ssize(members), home);
  const std::vector<Member> arrived = router.deliver([&](Index at) { return members[at]; });
  IdTable groups;
  std::vector<std::int64_t> marks;
  comm.together([&] {
    for (const auto [group, mark] : arrived) {
      const auto [number, is_new] = groups.insert(group);
      marks.resize(groups.ids().size());
      marks[number] = is_new || marks[number] == mark ? mark : 0;
    }
  });
  const auto verdicts =
      router.reply([&](Index at) { return marks[groups.find(arrived[at].group)]; });
  comm.together([&] {
    for (std::size_t at = 0; at < verdicts.size(); ++at) {
      if (const std::int32_t member = router.order()[at]; verdicts[at] != 0) {
        const EntityIndex entity = together.all()[member].entity;
        joiners.push_back(
            {entity,
             {key_of(home(member), 0), false, std::uint64_t(std::exchange(kinds[entity], 0))}});
      }
    }
  });
}

/// Lists the entities whose only constraint is a pin to one node.
void join_pinned(const PlanningTask& task, const Vertices& vertices, std::vector<Joiner>& joiners) {
  const Marks& pins = task.blocks.block.constraint_data().pins;
  std::vector<bool> is_node(pins.label_count());
  for (std::int32_t label = 0; label < pins.label_count(); ++label) {
    is_node[label] = task.machine.find(pins.label(label)).has_value();
  }
  const Marks::Mark* mark = pins.all().data();
  for_each_mark(pins, 1, [&](EntityIndex entity, std::int64_t hash) {
    if (is_node[mark++->label] && vertices.at(Vertices::kind, entity) == hash) {
      const std::uint64_t bundle = scramble(hash) + vertices.at(Vertices::previous_node, entity);
      joiners.push_back({entity, {key_of(task.blocks.comm.rank(), 0), false, bundle}});
    }
  });
}

/// Lists the children that a family has on this rank beyond a number that its parent's rank can
/// take from every rank. They are bundled by the hundred. Families are counted by a short hash, so
/// a few small ones may be bundled as well.
void join_crowds(const BlockData& blocks, const Vertices& vertices, std::vector<Joiner>& joiners) {
  constexpr std::size_t counters = 1 << 16;
  const Marks& together = blocks.block.constraint_data().together;
  const Index most = std::max(1 << 16, vertices.count() / (2 * blocks.comm.size()));
  std::vector<std::int32_t> counts(counters);
  std::vector<bool> is_grouped(vertices.count());
  std::ranges::for_each(together.all(), [&](auto mark) { is_grouped[mark.entity] = true; });
  for (EntityIndex entity = 0; entity < vertices.count(); ++entity) {
    const auto parents = blocks.parents[entity];
    if (parents.size() == 1 && vertices.at(Vertices::kind, entity) == 0 && !is_grouped[entity]) {
      const std::uint64_t hash = scramble(parents[0]);
      if (const std::int32_t count = ++counts[hash % counters]; count > most) {
        const auto bundle =
            scramble(hash + count / 100) + vertices.at(Vertices::previous_node, entity);
        joiners.push_back({entity, {key_of(blocks.comm.rank(), 0), false, bundle}});
      }
    }
  }
}

/// Collective. Returns the clusters of the first level, if there are any. `is_spoken_for` gets the
/// entities whose link to their parent is that of another member of their bundle.
std::optional<Clustering> join_entities(const PlanningTask& task, Vertices& vertices,
                                        std::vector<bool>& is_spoken_for) {
  const Communicator& comm = task.blocks.comm;
  std::vector<Joiner> bound;
  std::vector<Joiner> crowded;
  if (vertices.has(Vertices::kind)) {
    join_groups(task, vertices, bound);
  }
  comm.together([&] {
    is_spoken_for.resize(vertices.count());
    join_pinned(task, vertices, bound);
    join_crowds(task.blocks, vertices, crowded);
  });
  if (comm.combine(std::ssize(bound) + std::ssize(crowded), MPI_SUM) == 0) {
    return std::nullopt;
  }
  const std::vector<Weight> totals = totals_of(comm, vertices);
  return comm
      .together([&] {
        std::vector<float> sizes = sizes_of(vertices, totals);
        std::ranges::for_each(bound, [&](const Joiner& one) { sizes[one.entity] = 0; });
        const Index clusters_wanted =
            std::max<Index>(task.core_size, Index{256} * task.machine.node_count());
        Clusters clusters(comm, std::move(sizes), 1 / static_cast<float>(clusters_wanted));
        std::ranges::for_each(bound,
                              [&](const Joiner& one) { clusters.ask(one.entity, one.wish); });
        for (const auto& [entity, wish] : crowded) {
          clusters.ask(entity, wish);
          is_spoken_for[entity] = clusters.of(entity) != entity;
        }
        return clusters;
      })
      .finish();
}

/// Collective. Sends each link to its parent's rank, and returns the children of each own entity.
Lists<VertexKey> gather_children(const BlockData& blocks, const std::vector<bool>& is_left_out) {
  const Communicator& comm = blocks.comm;
  using Letter = std::array<std::int32_t, 2>;  // the rows of a parent and of its child
  const Mail<Letter> arrived = exchange_mail(comm, comm.together([&] {
    Mail<Letter> mail(comm.size());
    for (EntityIndex child = 0; child < blocks.parents.count(); ++child) {
      for (const EntityId parent :
           is_left_out[child] ? std::span<EntityId>() : blocks.parents[child]) {
        const int rank = blocks.owner(parent);
        mail[rank].push_back({static_cast<std::int32_t>(parent - blocks.firsts[rank]), child});
      }
    }
    return mail;
  }));
  return comm.together([&] {
    return Lists<VertexKey>(blocks.block.entity_count(), [&](const auto& add) {
      for (int rank = 0; rank < comm.size(); ++rank) {
        for (const auto [parent, child] : arrived[rank]) {
          add(parent, key_of(rank, child));
        }
      }
    });
  });
}

void add_own_families(const BlockData& blocks, const Lists<VertexKey>& children, Level& level) {
  level.members.items.reserve(children.items.size() + blocks.nets.items.size());
  for (Index parent = 0; parent < children.count(); ++parent) {
    level.add_family(children[parent], key_of(blocks.comm.rank(), parent),
                     blocks.parent_weights.empty() ? 1 : blocks.parent_weights[parent]);
  }
  std::vector<VertexKey> members;
  for (Index net = 0; net < blocks.nets.count(); ++net) {
    members.clear();
    for (const EntityId member : blocks.nets[net]) {
      const int rank = blocks.owner(member);
      members.push_back(key_of(rank, member - blocks.firsts[rank]));
    }
    level.add_family(members, Level::none, blocks.net_weights[net]);
  }
}

KindExamples examples_of(std::span<const std::int64_t> kinds) {
  KindExamples examples;
  IdTable seen;
  for (EntityIndex entity = 0; entity < std::ssize(kinds); ++entity) {
    if (kinds[entity] != 0 && seen.insert(kinds[entity]).second) {
      examples.kinds.push_back(kinds[entity]);
      examples.entities.push_back(entity);
    }
  }
  return examples;
}

}  // namespace

FirstLevel make_first_level(const PlanningTask& task) {
  const BlockData& blocks = task.blocks;
  const Communicator& comm = blocks.comm;
  Vertices vertices = vertices_of(task);
  std::vector<bool> is_spoken_for;
  std::optional<Clustering> clustering = join_entities(task, vertices, is_spoken_for);
  auto examples = comm.together([&] { return examples_of(vertices[Vertices::kind]); });
  const bool keeps_parents = task.options.objective == Objective::siblings &&
                             comm.combine(std::ssize(blocks.parents.items), MPI_SUM) > 0;
  Level entities(comm, std::move(vertices), keeps_parents);
  Lists<VertexKey> children = gather_children(blocks, is_spoken_for);
  comm.together([&] { add_own_families(blocks, std::exchange(children, {}), entities); });
  entities.ghosts.connect();
  return {clustering ? contract(entities, *clustering) : std::move(entities), std::move(clustering),
          std::move(examples)};
}

std::vector<float> sizes_of(const Vertices& vertices, std::span<const Weight> totals) {
  std::vector<float> sizes(vertices.count());
  const auto used = std::ranges::count_if(totals, [](Weight total) { return total > 0; });
  for (int column = 0; column < vertices.column_count(); ++column) {
    const auto values = totals[column] > 0 ? vertices[column] : std::span<const Weight>();
    const float scale = 1 / static_cast<float>(std::max<Weight>(totals[column], 1)) /
                        static_cast<float>(std::max<Index>(used, 1));
    for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
      sizes[vertex] += static_cast<float>(values[vertex]) * scale;
    }
  }
  return sizes;
}

std::vector<Weight> totals_of(const Communicator& comm, const Vertices& vertices) {
  std::vector<Weight> totals(vertices.column_count());
  for (int column = Vertices::memory; column < vertices.column_count(); ++column) {
    totals[column] = std::reduce(vertices[column].begin(), vertices[column].end());
  }
  combine_all(comm, totals);
  return totals;
}

}  // namespace kinplace::detail
