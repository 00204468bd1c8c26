#include "files/blocks.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "files/entity_parcels.hpp"

namespace kinplace::detail {
namespace {

FamilyIndex first_net(const HierarchyData& whole) {
  return static_cast<FamilyIndex>(std::ranges::find(whole.parents, no_parent) -
                                  whole.parents.begin());
}

Lists<EntityId> list_parents(const HierarchyData& whole) {
  return {whole.entity_count(), [&, linked = first_net(whole)](const auto& add) {
            for (FamilyIndex family = 0; family < linked; ++family) {
              for (const EntityIndex child : whole.children(family)) {
                add(child, whole.parents[family]);
              }
            }
          }};
}

std::vector<Weight> list_parent_weights(const HierarchyData& whole) {
  std::vector<Weight> weights;
  for (FamilyIndex family = first_net(whole) - 1; family >= 0; --family) {
    if (whole.family_weights[family] != 1) {
      weights.resize(whole.entity_count(), 1);
      weights[whole.parents[family]] = whole.family_weights[family];
    }
  }
  return weights;
}

/// Lists the nets that each block gets.
Lists<FamilyIndex> deal_nets(const HierarchyData& whole, const std::vector<EntityId>& firsts) {
  return {std::ssize(firsts) - 1, [&](const auto& add) {
            for (FamilyIndex net = first_net(whole); net < whole.family_count(); ++net) {
              add(block_of(firsts, keeper_of(whole.children(net))), net);
            }
          }};
}

void add_nets(const HierarchyData& whole, std::span<const FamilyIndex> nets, Lists<EntityId>& lists,
              std::vector<Weight>& weights) {
  for (const FamilyIndex net : nets) {
    lists.items.insert(lists.items.end(), whole.children(net).begin(), whole.children(net).end());
    lists.close();
    weights.push_back(whole.family_weights[net]);
  }
}

/// Packs the blocks of a whole hierarchy.
struct BlockCutter {
  const Hierarchy& whole;
  const std::vector<EntityId>& firsts;
  Lists<EntityId> parents = list_parents(whole.data());
  std::vector<Weight> parent_weights = list_parent_weights(whole.data());
  Lists<FamilyIndex> nets = deal_nets(whole.data(), firsts);

  [[nodiscard]] Parcel cut(int rank) const {
    const Slice slice{static_cast<EntityIndex>(firsts[rank]),
                      static_cast<EntityIndex>(firsts[rank + 1])};
    Parcel parcel;
    put_entities(whole, slice, parcel);
    const auto offsets = slice.offsets(parents.offsets);
    parcel.put(offsets);
    parcel.put(std::span(parents.items).subspan(offsets[0], offsets.back() - offsets[0]));
    parcel.put(slice.of(parent_weights));
    Lists<EntityId> members;
    std::vector<Weight> weights;
    add_nets(whole.data(), nets[rank], members, weights);
    parcel.put(members.offsets);
    parcel.put(members.items);
    parcel.put(weights);
    return parcel;
  }
};

void take_block(Parcel& parcel, BlockData& data) {
  HierarchyData entities;
  ConstraintData constraints;
  take_entities(parcel, entities, constraints);
  data.block = {Hierarchy(std::move(entities)), std::move(constraints)};
  take_offsets(parcel, data.parents.offsets);
  take_more(parcel, data.parents.items);
  take_more(parcel, data.parent_weights);
  take_offsets(parcel, data.nets.offsets);
  take_more(parcel, data.nets.items);
  take_more(parcel, data.net_weights);
}

void send_blocks(const Hierarchy* whole, BlockData& data) {
  const Communicator& comm = data.comm;
  std::vector<std::vector<char>> parcels;
  comm.together([&] {
    if (comm.is_root()) {
      const BlockCutter cutter{*whole, data.firsts};
      for (int rank = 0; rank < comm.size(); ++rank) {
        parcels.push_back(cutter.cut(rank).bytes);
      }
    }
  });
  DeferredError error;
  Parcel own{comm.scatter(parcels, error)};
  parcels.clear();
  error.attempt([&] { take_block(own, data); });
  error.raise_everywhere(comm.get());
}

}  // namespace

SharedCommunicator share_duplicate(MPI_Comm comm) {
  return SharedCommunicator(new Communicator(Communicator::duplicate(comm)));
}

BlockData scatter_blocks(const SharedCommunicator& comm, const Hierarchy* whole) {
  const auto [entities, families, links, places] = comm->broadcast(comm->together([&] {
    if (!comm->is_root()) {
      return std::array<EntityId, 4>{};
    }
    if (whole == nullptr) {
      throw InputError("rank 0 must pass a hierarchy");
    }
    const HierarchyData& all = whole->data();
    return std::array<EntityId, 4>{all.entity_count(), all.family_count(),
                                   std::ssize(all.child_list), all.family_weight_places};
  }));
  BlockData data(comm, even_firsts(entities, comm->size()),
                 comm->is_root() ? *whole : Hierarchy(HierarchyData{}));
  data.family_count = families;
  data.link_count = links;
  data.family_weight_places = static_cast<int>(places);
  data.is_gathered = true;
  if (comm->is_root()) {
    data.whole = *whole;
  }
  if (comm->size() > 1) {
    send_blocks(whole, data);
  }
  return data;
}

void list_families(BlockData& data) {
  const HierarchyData& whole = data.block.data();
  data.parents = list_parents(whole);
  data.parent_weights = list_parent_weights(whole);
  add_nets(whole, deal_nets(whole, data.firsts).items, data.nets, data.net_weights);
}

std::vector<NodeId> scatter_nodes(const DistributedHierarchy& hierarchy, std::vector<NodeId> all) {
  const Communicator& comm = hierarchy.comm();
  if (comm.size() == 1) {
    return all;
  }
  const std::vector<EntityId>& firsts = hierarchy.data().firsts;
  std::vector<std::vector<NodeId>> blocks;
  comm.together([&] {
    for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank) {
      blocks.emplace_back(all.begin() + firsts[rank], all.begin() + firsts[rank + 1]);
    }
  });
  DeferredError error;
  std::vector<NodeId> own = comm.scatter(blocks, error);
  error.raise_everywhere(comm.get());
  return own;
}

Plan gather_plan(const DistributedHierarchy& hierarchy, const Plan& plan) {
  DeferredError error;
  error.attempt([&] {
    if (std::ssize(plan.node_of) != hierarchy.block().entity_count()) {
      throw InputError(fmt::format("the plan places {} entities, but the hierarchy has {}",
                                   plan.node_of.size(), hierarchy.block().entity_count()));
    }
  });
  Plan all{hierarchy.comm().gather(plan.node_of, error)};
  error.raise_everywhere(hierarchy.comm().get());
  return all;
}

}  // namespace kinplace::detail
