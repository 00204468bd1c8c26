#include "planning/samples.hpp"

#include <array>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "partition/parts/parcel.hpp"

namespace kinplace::detail {
namespace {

constexpr std::array all_marks{&ConstraintData::pins, &ConstraintData::together,
                               &ConstraintData::apart, &ConstraintData::needs};

Parcel pack_sample(const Hierarchy& block, std::span<const EntityIndex> entities) {
  Parcel parcel;
  std::vector<EntityIndex> position(entities.empty() ? 0 : block.entity_count(), -1);
  parcel.put(entities.size());
  for (EntityIndex at = 0; const EntityIndex entity : entities) {
    position[entity] = at++;
    parcel.put(block.name(entity));
    for (int which = 0; which < block.weight_count(); ++which) {
      parcel.put(block.data().weights_of(which)[entity]);
    }
  }
  for (const auto kind : all_marks) {
    const Marks& marks = block.constraint_data().*kind;
    for (const auto [label, entity] : marks.all()) {
      if (!entities.empty() && position[entity] >= 0) {
        parcel.put(position[entity]);
        parcel.put(marks.label(label));
      }
    }
    parcel.put(EntityIndex{-1});
  }
  return parcel;
}

Hierarchy unpack_samples(Parcel parcel, const HierarchyData& like) {
  HierarchyData data;
  data.weight_name = like.weight_name;
  data.weight_places = like.weight_places;
  for (const WeightColumn& column : like.further_weights) {
    data.further_weights.push_back({column.name, {}, column.places});
  }
  ConstraintData constraints;
  while (parcel.has_more()) {
    const EntityIndex first = data.entity_count();
    for (auto count = parcel.take<std::size_t>(); count > 0; --count) {
      data.name_offsets.push_back(std::ssize(data.name_arena += parcel.take_text()));
      data.weights.push_back(parcel.take<Weight>());
      for (WeightColumn& column : data.further_weights) {
        column.weights.push_back(parcel.take<Weight>());
      }
    }
    for (const auto kind : all_marks) {
      for (EntityIndex at = 0; (at = parcel.take<EntityIndex>()) >= 0;) {
        (constraints.*kind).add(first + at, parcel.take_text());
      }
    }
  }
  return {Hierarchy(std::move(data)), std::move(constraints)};
}

}  // namespace

Hierarchy gather_sample(const BlockData& blocks, std::span<const EntityIndex> entities) {
  const Communicator& comm = blocks.comm;
  Parcel all{gather_on_all(
      comm, comm.together([&] { return pack_sample(blocks.block, entities).bytes; }))};
  return comm.together([&] { return unpack_samples(std::move(all), blocks.block.data()); });
}

}  // namespace kinplace::detail
