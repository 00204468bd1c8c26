#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/constraints.hpp>

#include "partition/text/name_hash.hpp"

namespace kinplace::detail {

/// One kind of constraint, as labels on entities: the names of nodes, groups or tags.
class Marks {
 public:
  struct Mark {
    std::int32_t label = 0;
    EntityIndex entity = 0;

    auto operator<=>(const Mark&) const = default;
  };

  /// `label` is not empty, and is kept in Unicode's composed form. A repeat counts once.
  void add(EntityIndex entity, std::string_view label);
  /// Must follow the last add().
  void finish();

  [[nodiscard]] bool empty() const { return marks_.empty(); }
  [[nodiscard]] std::int32_t label_count() const {
    return static_cast<std::int32_t>(labels_.size());
  }
  [[nodiscard]] const std::string& label(std::int32_t label) const { return labels_[label]; }
  /// Ascending.
  [[nodiscard]] std::span<const Mark> all() const { return marks_; }
  /// Ascending, and never empty.
  [[nodiscard]] std::span<const Mark> with_label(std::int32_t label) const;

 private:
  std::vector<std::string> labels_;
  NameMap<std::int32_t> label_named_;
  std::vector<Mark> marks_;
};

/// The hard constraints of a hierarchy's entities, which know nothing of any machine yet.
struct ConstraintData {
  /// Bytes by entity, none negative. Empty where no entity needs any.
  std::vector<std::int64_t> memory;
  /// The name of a node, or else of a host. An entity must meet each of its pins.
  Marks pins;
  Marks together;
  Marks apart;
  Marks needs;

  /// Adds to an entity's constraints; a memory above 0 replaces the one before. Throws InputError,
  /// which gives the entity's `name`, for a negative memory or an empty label.
  void add(EntityIndex entity, std::string_view name, const Constraints& constraints);
  /// Makes room in `memory` as needed.
  void set_memory(EntityIndex entity, std::int64_t bytes);
  /// Must follow the last change. Throws InputError if the memory adds up to 2^62 or more.
  void finish(EntityIndex entities);

  [[nodiscard]] bool empty() const {
    return memory.empty() && pins.empty() && together.empty() && apart.empty() && needs.empty();
  }
};

}  // namespace kinplace::detail
