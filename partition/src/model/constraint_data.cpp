#include "model/constraint_data.hpp"

#include <algorithm>

#include <kinplace/partition/errors.hpp>

#include "model/machine_data.hpp"
#include "model/unicode.hpp"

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
