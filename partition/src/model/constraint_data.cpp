#include "partition/constraint_data.hpp"

#include <algorithm>
#include <array>

#include <kinplace/partition/errors.hpp>

#include "model/machine_data.hpp"
#include "partition/text/messages.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {

void Marks::add(EntityIndex entity, std::string_view label) {
  const auto [found, is_new] = label_named_.try_emplace(composed(label), label_count());
  if (is_new) {
    labels_.push_back(found->first);
  }
  marks_.push_back({found->second, entity});
}

void Marks::finish() {
  std::sort(marks_.begin(), marks_.end());
  marks_.erase(std::unique(marks_.begin(), marks_.end()), marks_.end());
}

std::span<const Marks::Mark> Marks::with_label(std::int32_t label) const {
  return std::ranges::equal_range(marks_, label, {}, &Mark::label);
}

void ConstraintData::add(EntityIndex entity, std::string_view name,
                         const Constraints& constraints) {
  const std::array kinds{std::pair(&constraints.together, &together),
                         std::pair(&constraints.apart, &apart),
                         std::pair(&constraints.needs, &needs)};
  const auto has_empty_label = [](const auto& kind) {
    return std::ranges::count(*kind.first, "") > 0;
  };
  if (constraints.memory < 0 || std::ranges::any_of(kinds, has_empty_label)) {
    throw InputError(in_quotes(name) + (constraints.memory < 0 ? " has a negative memory"
                                                               : " has an empty label or tag"));
  }
  if (constraints.memory > 0) {
    set_memory(entity, constraints.memory);
  }
  if (!constraints.pin.empty()) {
    pins.add(entity, constraints.pin);
  }
  for (const auto& [labels, marks] : kinds) {
    for (const std::string& label : *labels) {
      marks->add(entity, label);
    }
  }
}

void ConstraintData::set_memory(EntityIndex entity, std::int64_t bytes) {
  if (entity < std::ssize(memory)) {
    memory[entity] = bytes;
  } else if (bytes > 0) {
    memory.resize(entity);
    memory.push_back(bytes);
  }
}

void ConstraintData::finish(EntityIndex entities) {
  std::int64_t room = unlimited_memory;
  for (const std::int64_t bytes : memory) {
    if (bytes >= room) {
      throw InputError("the entities need 4 EiB of memory or more in all; check the units");
    }
    room -= bytes;
  }
  memory.resize(room == unlimited_memory ? 0 : entities);
  for (Marks* marks : {&pins, &together, &apart, &needs}) {
    marks->finish();
  }
}

}  // namespace kinplace::detail
