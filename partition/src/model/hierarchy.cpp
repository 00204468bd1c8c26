#include <utility>

#include <kinplace/partition/hierarchy.hpp>
#include <kinplace/partition/score.hpp>

#include "model/constraint_data.hpp"
#include "model/hierarchy_data.hpp"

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

double Hierarchy::weight(EntityIndex entity) const {
  if (!data_->given_weights.empty()) {
    return data_->given_weights[entity];
  }
  return Decimal{data_->weights[entity], data_->weight_places}.to_double();
}

bool Hierarchy::has_weight(EntityIndex entity) const {
  return data_->lacks_weight.empty() || !data_->lacks_weight[entity];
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
