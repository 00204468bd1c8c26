#include "planning/first_clusters.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "mpi/all_to_all.hpp"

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

}  // namespace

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

}  // namespace kinplace::detail
