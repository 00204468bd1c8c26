// Joins the blocks of all ranks into the hierarchy that a serial reader would make.

#include <numeric>

#include "files/blocks.hpp"
#include "files/entity_parcels.hpp"

namespace kinplace::detail {
namespace {

Parcel pack_block(const BlockData& data) {
  Parcel parcel;
  put_entities(data.block, {0, data.block.entity_count()}, parcel);
  for (const Lists<EntityId>* lists : {&data.parents, &data.nets}) {
    parcel.put(lists->offsets);
    parcel.put(std::vector<EntityIndex>(lists->items.begin(), lists->items.end()));
  }
  parcel.put(data.parent_weights);
  parcel.put(data.net_weights);
  parcel.put(data.net_numbers);
  return parcel;
}

class JoinedBlocks {
 public:
  void add(Parcel& parcel) {
    take_entities(parcel, data_, constraints_);
    for (Lists<EntityIndex>* lists : {&parents_, &nets_}) {
      take_offsets(parcel, lists->offsets);
      take_more(parcel, lists->items);
    }
    take_more(parcel, parent_weights_);
    take_more(parcel, net_weights_);
    take_more(parcel, net_numbers_);
  }

  [[nodiscard]] Hierarchy finish(int family_weight_places) && {
    add_linked_families();
    add_nets();
    data_.family_weight_places = family_weight_places;
    return {Hierarchy(std::move(data_)), std::move(constraints_)};
  }

 private:
  void add_linked_families() {
    Lists<EntityIndex> children(data_.entity_count(), [this](const auto& add) {
      for (EntityIndex child = 0; child < data_.entity_count(); ++child) {
        for (const EntityIndex parent : parents_[child]) {
          add(parent, child);
        }
      }
    });
    for (EntityIndex parent = 0; parent < data_.entity_count(); ++parent) {
      if (!children[parent].empty()) {
        data_.parents.push_back(parent);
        data_.family_weights.push_back(parent_weights_.empty() ? 1 : parent_weights_[parent]);
        data_.child_offsets.push_back(children.offsets[parent + 1]);
      }
    }
    data_.child_list = std::move(children.items);
  }

  [[nodiscard]] std::vector<FamilyIndex> net_order() const {
    std::vector<FamilyIndex> order(net_numbers_.size());
    for (FamilyIndex net = 0; net < std::ssize(order); ++net) {
      order[net_numbers_[net]] = net;
    }
    if (std::ssize(order) == nets_.count()) {
      return order;
    }
    Lists<FamilyIndex> by_first(data_.entity_count(), [this](const auto& add) {
      for (FamilyIndex net = 0; net < nets_.count(); ++net) {
        add(nets_[net].front(), net);
      }
    });
    for (Index first = 0; first < by_first.count(); ++first) {
      std::ranges::sort(by_first[first], {}, [this](FamilyIndex net) { return nets_[net].back(); });
    }
    return std::move(by_first.items);
  }

  void add_nets() {
    data_.parents.resize(data_.parents.size() + nets_.count(), no_parent);
    for (const FamilyIndex net : net_order()) {
      data_.child_list.insert(data_.child_list.end(), nets_[net].begin(), nets_[net].end());
      data_.child_offsets.push_back(std::ssize(data_.child_list));
      data_.family_weights.push_back(net_weights_[net]);
    }
  }

  HierarchyData data_;
  ConstraintData constraints_;
  Lists<EntityIndex> parents_;
  std::vector<Weight> parent_weights_;
  Lists<EntityIndex> nets_;
  std::vector<Weight> net_weights_;
  std::vector<FamilyIndex> net_numbers_;
};

}  // namespace

std::optional<Hierarchy> gather_blocks(const BlockData& data) {
  const Communicator& comm = data.comm;
  DeferredError error;
  Parcel own;
  error.attempt([&] { own = pack_block(data); });
  error.raise_everywhere(comm.get());
  std::optional<Hierarchy> whole;
  if (comm.is_root()) {
    JoinedBlocks joined;
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank > 0) {
        comm.receive(rank, own.bytes, error);
      }
      error.attempt([&] { joined.add(own); });
      own = {};
    }
    error.attempt([&] { whole = std::move(joined).finish(data.family_weight_places); });
  } else {
    Requests requests;
    comm.send(0, own.bytes, requests);
    requests.wait_patiently();
  }
  error.raise_everywhere(comm.get());
  return whole;
}

}  // namespace kinplace::detail
