#include "planning/first_level.hpp"

#include <algorithm>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/coarsening.hpp"
#include "planning/family_homes.hpp"
#include "planning/first_clusters.hpp"

namespace kinplace::detail {
namespace {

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

/// Collective. Sends each link to its family's rank, and returns the children of each row of
/// `homes`.
Lists<VertexKey> gather_children(const BlockData& blocks, const FamilyHomes& homes,
                                 const std::vector<bool>& is_left_out) {
  const Communicator& comm = blocks.comm;
  using Letter = std::array<std::int32_t, 2>;  // the rows of a parent and of its child
  const Mail<Letter> arrived = exchange_mail(comm, comm.together([&] {
    Mail<Letter> mail(comm.size());
    for (EntityIndex child = 0; child < blocks.parents.count(); ++child) {
      for (const EntityId parent :
           is_left_out[child] ? std::span<EntityId>() : blocks.parents[child]) {
        const VertexKey home = homes.of(parent);
        mail[rank_of(home)].push_back({row_in(home), child});
      }
    }
    return mail;
  }));
  return comm.together([&] {
    return Lists<VertexKey>(homes.row_count(), [&](const auto& add) {
      for (int rank = 0; rank < comm.size(); ++rank) {
        for (const auto [parent, child] : arrived[rank]) {
          add(parent, key_of(rank, child));
        }
      }
    });
  });
}

/// Collective.
void add_parents_families(const BlockData& blocks, const std::vector<bool>& is_left_out,
                          Level& level) {
  const FamilyHomes homes(blocks);
  Lists<VertexKey> children = gather_children(blocks, homes, is_left_out);
  const auto parents = blocks.comm.together([&] { return homes.keep_families(children); });
  const std::vector<Weight> weights = homes.weights_of(parents);
  blocks.comm.together([&] {
    level.members.items.reserve(children.items.size() + parents.size() + blocks.nets.items.size());
    for (Index family = 0; family < children.count(); ++family) {
      level.add_family(children[family], key_of_entity(blocks, parents[family]),
                       weights.empty() ? 1 : weights[family]);
    }
  });
}

void add_own_nets(const BlockData& blocks, Level& level) {
  std::vector<VertexKey> members;
  for (Index net = 0; net < blocks.nets.count(); ++net) {
    members.clear();
    for (const EntityId member : blocks.nets[net]) {
      members.push_back(key_of_entity(blocks, member));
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
  add_parents_families(blocks, is_spoken_for, entities);
  comm.together([&] { add_own_nets(blocks, entities); });
  entities.ghosts.connect();
  return {clustering ? contract(entities, *clustering) : std::move(entities), std::move(clustering),
          std::move(examples)};
}

}  // namespace kinplace::detail
