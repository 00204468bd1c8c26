#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/common/pairings.hpp"
#include "model/draft.hpp"

namespace kinplace::detail {

/// Links that remember where they were read, so that a cycle is reported there.
class LinkLines {
 public:
  /// Names the next file, and returns its number.
  std::int32_t add_file(std::string name);
  [[nodiscard]] const std::string& file_name(std::int32_t file) const { return files_[file]; }

  /// Links each of `parents` to each of `children`. Throws InputError if that makes too many.
  void add(std::span<const EntityIndex> parents, std::span<const EntityIndex> children,
           std::int64_t line, std::int32_t file = 0);
  void add(EntityIndex parent, EntityIndex child, std::int64_t line) {
    add({&parent, 1}, {&child, 1}, line);
  }

  /// Whether some entity is linked to itself.
  [[nodiscard]] bool has_loop() const;

  /// `draft`, which has no links of its own, with these. Throws InputError for a cycle.
  [[nodiscard]] Hierarchy assemble_with(HierarchyDraft draft) &&;

 private:
  /// Where a statement of `links_` was read.
  struct Origin {
    std::int32_t file = 0;
    std::int64_t line = 0;
  };

  std::vector<std::string> files_;
  std::vector<Origin> origins_;
  Pairings links_;
};

}  // namespace kinplace::detail
