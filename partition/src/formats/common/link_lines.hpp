#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/common/pairings.hpp"
#include "model/draft.hpp"

namespace kinplace::detail {

/// Collects links with the file and line of each, so that a cycle can be reported there.
class LinkLines {
 public:
  /// Registers a file, and returns its number for add().
  std::int32_t add_file(std::string name);
  [[nodiscard]] const std::string& file_name(std::int32_t file) const { return files_[file]; }

  /// Links each of `parents` to each of `children`. Throws InputError if that makes too many.
  void add(std::span<const EntityIndex> parents, std::span<const EntityIndex> children,
           std::int64_t line, std::int32_t file = 0);
  void add(EntityIndex parent, EntityIndex child, std::int64_t line) {
    add({&parent, 1}, {&child, 1}, line);
  }

  /// Tells whether some entity is linked to itself.
  [[nodiscard]] bool has_loop() const;

  /// Returns `draft`, which has no links yet, built with these. Throws InputError for a cycle.
  [[nodiscard]] Hierarchy assemble_with(HierarchyDraft draft) &&;

 private:
  /// The file and line of a statement in `links_`.
  struct Origin {
    std::int32_t file = 0;
    std::int64_t line = 0;
  };

  std::vector<std::string> files_;
  std::vector<Origin> origins_;
  Pairings links_;
};

}  // namespace kinplace::detail
