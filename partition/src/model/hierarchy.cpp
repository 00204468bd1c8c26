#include <utility>

#include <kinplace/partition/hierarchy.hpp>
#include <kinplace/partition/score.hpp>

#include "partition/constraint_data.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace {

Hierarchy::Hierarchy(detail::HierarchyData data)
    : data_(std::make_shared<const detail::HierarchyData>(std::move(data))),
      constraints_(std::make_shared<const detail::ConstraintData>()) {}

Hierarchy::Hierarchy(const Hierarchy& base, detail::ConstraintData constraints)
    : data_(base.data_) {
  constraints.finish(entity_count());
  constraints_ = std::make_shared<const detail::ConstraintData>(std::move(constraints));
}

EntityIndex Hierarchy::entity_count() const {
  return data_->entity_count();
}

std::string_view Hierarchy::name(EntityIndex entity) const {
  return data_->name(entity);
}

int Hierarchy::weight_count() const {
  return data_->weight_count();
}

std::string_view Hierarchy::weight_name(int which) const {
  return which == 0 ? data_->weight_name : data_->further_weights[which - 1].name;
}

double Hierarchy::weight(EntityIndex entity, int which) const {
  const auto& given = which == 0 ? data_->given_weights : data_->further_weights[which - 1].given;
  if (!given.empty()) {
    return given[entity];
  }
  return Decimal{data_->weights_of(which)[entity], data_->places_of(which)}.to_double();
}

bool Hierarchy::has_weight(EntityIndex entity, int which) const {
  const auto& lacks = which == 0 ? data_->lacks_weight : data_->further_weights[which - 1].lacks;
  return lacks.empty() || !lacks[entity];
}

EntityIndex Hierarchy::implied_count() const {
  return data_->implied_count;
}

FamilyIndex Hierarchy::family_count() const {
  return data_->family_count();
}

std::optional<EntityIndex> Hierarchy::parent(FamilyIndex family) const {
  const EntityIndex parent = data_->parents[family];
  return parent == detail::no_parent ? std::nullopt : std::optional(parent);
}

std::span<const EntityIndex> Hierarchy::children(FamilyIndex family) const {
  return data_->children(family);
}

}  // namespace kinplace
