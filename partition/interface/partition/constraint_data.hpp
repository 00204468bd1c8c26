#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/constraints.hpp>

#include "partition/text/name_hash.hpp"

namespace kinplace::detail {

/// The (label, entity) pairs of one kind of constraint. Labels name nodes, groups or tags.
class Marks {
 public:
  struct Mark {
    std::int32_t label = 0;
    EntityIndex entity = 0;

    auto operator<=>(const Mark&) const = default;
  };

  /// Gives `entity` a non-empty label, which is stored in NFC form. A repeat counts once.
  void add(EntityIndex entity, std::string_view label);
  /// Sorts the marks and drops repeats. Call it after the last add().
  void finish();

  [[nodiscard]] bool empty() const { return marks_.empty(); }
  [[nodiscard]] std::int32_t label_count() const {
    return static_cast<std::int32_t>(labels_.size());
  }
  [[nodiscard]] const std::string& label(std::int32_t label) const { return labels_[label]; }
  /// Returns all marks, sorted by label and then by entity.
  [[nodiscard]] std::span<const Mark> all() const { return marks_; }
  /// Returns the marks with this label, sorted by entity. There is at least one.
  [[nodiscard]] std::span<const Mark> with_label(std::int32_t label) const;

 private:
  std::vector<std::string> labels_;
  NameMap<std::int32_t> label_named_;
  std::vector<Mark> marks_;
};

/// The hard constraints of a hierarchy's entities, not yet resolved against any machine.
struct ConstraintData {
  /// The bytes (never negative) that each entity needs. It is empty if no entity needs any.
  std::vector<std::int64_t> memory;
  /// The names of the nodes or hosts that entities are pinned to. All of an entity's pins apply.
  Marks pins;
  Marks together;
  Marks apart;
  Marks needs;

  /// Adds to an entity's constraints; a memory above 0 replaces the one before. Throws InputError,
  /// which gives the entity's `name`, for a negative memory or an empty label.
  void add(EntityIndex entity, std::string_view name, const Constraints& constraints);
  /// Sets an entity's memory, and grows `memory` as needed.
  void set_memory(EntityIndex entity, std::int64_t bytes);
  /// Call this after the last change. Throws InputError if the memory adds up to 2^62 or more.
  void finish(EntityIndex entities);

  [[nodiscard]] bool empty() const {
    return memory.empty() && pins.empty() && together.empty() && apart.empty() && needs.empty();
  }
};

}  // namespace kinplace::detail
