#include "files/entity_parcels.hpp"

#include <algorithm>
#include <array>

namespace kinplace::detail {
namespace {

constexpr std::array mark_kinds{&ConstraintData::pins, &ConstraintData::together,
                                &ConstraintData::apart, &ConstraintData::needs};

void put_constraints(const ConstraintData& constraints, Slice slice, Parcel& parcel) {
  parcel.put(slice.of(constraints.memory));
  for (const auto kind : mark_kinds) {
    const Marks& marks = constraints.*kind;
    for (const auto& [label, entity] : marks.all()) {
      if (entity >= slice.begin && entity < slice.end) {
        parcel.put(entity - slice.begin);
        parcel.put(marks.label(label));
      }
    }
    parcel.put(EntityIndex{-1});
  }
}

/// Appends flags so that there are `count`, unless neither the old nor the new entities have any.
void take_flags(Parcel& parcel, std::vector<bool>& all, std::size_t count) {
  const auto more = parcel.take<std::vector<char>>();
  if (!all.empty() || !more.empty()) {
    all.resize(count - more.size());
    all.insert(all.end(), more.begin(), more.end());
  }
}

}  // namespace

void take_offsets(Parcel& parcel, std::vector<std::int64_t>& all) {
  const auto more = parcel.take<std::vector<std::int64_t>>();
  const std::int64_t shift = all.back() - more[0];
  all.resize(all.size() + more.size() - 1);
  std::ranges::transform(more, all.end() - std::ssize(more),
                         [shift](std::int64_t offset) { return offset + shift; });
}

void put_entities(const Hierarchy& hierarchy, Slice slice, Parcel& parcel) {
  const HierarchyData& data = hierarchy.data();
  const auto offsets = slice.offsets(data.name_offsets);
  parcel.put(std::string_view(data.name_arena).substr(offsets[0], offsets.back() - offsets[0]));
  parcel.put(offsets);
  parcel.put(
      std::clamp(slice.end - data.entity_count() + data.implied_count, 0, slice.end - slice.begin));
  parcel.put(data.weight_name);
  parcel.put(data.weight_places);
  parcel.put(slice.of(data.weights));
  parcel.put(slice.of(data.given_weights));
  parcel.put(slice.of(data.lacks_weight));
  parcel.put(data.further_weights.size());
  for (const WeightColumn& column : data.further_weights) {
    parcel.put(column.name);
    parcel.put(column.places);
    parcel.put(slice.of(column.weights));
    parcel.put(slice.of(column.given));
    parcel.put(slice.of(column.lacks));
  }
  put_constraints(hierarchy.constraint_data(), slice, parcel);
}

void take_entities(Parcel& parcel, HierarchyData& data, ConstraintData& constraints) {
  const EntityIndex first = data.entity_count();
  data.name_arena += parcel.take_text();
  take_offsets(parcel, data.name_offsets);
  data.implied_count += parcel.take<EntityIndex>();
  data.weight_name = parcel.take_text();
  data.weight_places = parcel.take<int>();
  take_more(parcel, data.weights);
  take_more(parcel, data.given_weights);
  take_flags(parcel, data.lacks_weight, data.entity_count());
  data.further_weights.resize(parcel.take<std::size_t>());
  for (WeightColumn& column : data.further_weights) {
    column.name = parcel.take_text();
    column.places = parcel.take<int>();
    take_more(parcel, column.weights);
    take_more(parcel, column.given);
    take_flags(parcel, column.lacks, data.entity_count());
  }
  for (EntityIndex at = first; const auto bytes : parcel.take<std::vector<std::int64_t>>()) {
    constraints.set_memory(at++, bytes);
  }
  for (const auto kind : mark_kinds) {
    for (EntityIndex entity = 0; (entity = parcel.take<EntityIndex>()) >= 0;) {
      (constraints.*kind).add(first + entity, parcel.take_text());
    }
  }
}

}  // namespace kinplace::detail
