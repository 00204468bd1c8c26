#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "model/draft.hpp"
#include "partition/text/messages.hpp"

namespace kinplace {
namespace {

using detail::HierarchyDraft;

bool is_weight(double weight) {
  return std::isfinite(weight) && weight >= 0;
}

[[noreturn]] void refuse_weight(std::string_view owner, double weight) {
  throw InputError(
      fmt::format("the weight of {} is {}; a weight is a finite number, 0 or more", owner, weight));
}

void require_entity(const HierarchyDraft& draft, EntityIndex entity) {
  if (entity < 0 || entity >= draft.names.size()) {
    throw InputError(fmt::format("there is no entity {}: {} have been added, numbered from 0",
                                 entity, draft.names.size()));
  }
}

void require_room(std::int64_t count, std::string_view things) {
  if (count >= detail::max_count) {
    throw InputError(fmt::format("a hierarchy can have at most {} {}", detail::max_count, things));
  }
}

void require_distinct(detail::NameList& names) {
  std::vector<EntityIndex> positions;
  const detail::NameIndex index(names, positions);
  for (EntityIndex entity = 0; entity < std::ssize(positions); ++entity) {
    if (positions[entity] != entity) {
      throw InputError(fmt::format("entities {} and {} are both named {}", positions[entity],
                                   entity, detail::in_quotes(names.name(positions[entity]))));
    }
  }
}

}  // namespace

HierarchyBuilder::HierarchyBuilder() : draft_(std::make_unique<HierarchyDraft>()) {}
HierarchyBuilder::HierarchyBuilder(HierarchyBuilder&& other) noexcept = default;
HierarchyBuilder& HierarchyBuilder::operator=(HierarchyBuilder&& other) noexcept = default;
HierarchyBuilder::~HierarchyBuilder() = default;

EntityIndex HierarchyBuilder::add_entity(std::string_view name, double weight) {
  const EntityIndex entity = draft_->names.size();
  require_room(entity, "entities");
  if (!draft_->further_weights.empty()) {
    throw InputError(fmt::format("{} would lack a weight; add all entities before further weights",
                                 detail::in_quotes(name)));
  }
  if (name.empty()) {
    throw InputError(fmt::format("entity {} has an empty name", entity));
  }
  if (name.size() > detail::max_id_size) {
    throw InputError(fmt::format("the name of entity {} is longer than {}", entity,
                                 detail::in_bytes(detail::max_id_size)));
  }
  if (!is_weight(weight)) {
    refuse_weight(detail::in_quotes(name), weight);
  }
  draft_->names.push_back(name);
  draft_->weights.push_back(weight);
  return entity;
}

void HierarchyBuilder::add_weights(std::span<const double> weights, std::string_view name) {
  if (weights.size() != draft_->weights.size()) {
    throw InputError(fmt::format("there are {} further weights for {} entities; give one for each",
                                 weights.size(), draft_->weights.size()));
  }
  for (EntityIndex entity = 0; entity < std::ssize(weights); ++entity) {
    if (!is_weight(weights[entity])) {
      refuse_weight(detail::in_quotes(draft_->names.name(entity)), weights[entity]);
    }
  }
  detail::add_weight_column(draft_->further_weights, name, {weights.begin(), weights.end()});
}

void HierarchyBuilder::add_link(EntityIndex child, EntityIndex parent) {
  require_entity(*draft_, child);
  require_entity(*draft_, parent);
  require_room(std::ssize(draft_->link_children), "links");
  draft_->link_children.push_back(child);
  draft_->link_parents.push_back(parent);
}

void HierarchyBuilder::set_family_weight(EntityIndex parent, double weight) {
  require_entity(*draft_, parent);
  if (!is_weight(weight)) {
    refuse_weight("the family of " + detail::in_quotes(draft_->names.name(parent)), weight);
  }
  draft_->family_weights.resize(draft_->weights.size(), 1);
  draft_->family_weights[parent] = weight;
}

void HierarchyBuilder::add_family(std::span<const EntityIndex> members, double weight) {
  for (const EntityIndex member : members) {
    require_entity(*draft_, member);
  }
  if (!is_weight(weight)) {
    refuse_weight("a family", weight);
  }
  draft_->add_group(members, weight);
}

void HierarchyBuilder::constrain(EntityIndex entity, const Constraints& constraints) {
  require_entity(*draft_, entity);
  draft_->constraints.add(entity, draft_->names.name(entity), constraints);
}

Hierarchy HierarchyBuilder::build() {
  HierarchyDraft draft = std::exchange(*draft_, {});
  require_distinct(draft.names);
  return detail::assemble(std::move(draft));
}

}  // namespace kinplace
