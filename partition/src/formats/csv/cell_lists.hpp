#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/common/name_directory.hpp"
#include "formats/csv/hierarchy_rows.hpp"

namespace kinplace::detail {

/// The names that a parent cell may be read as.
struct CellNames {
  std::vector<std::string_view> names;
  /// A separator with which the cell could as well be a list, or "" if its reading is clear.
  std::string_view doubted{};
};

/// Tells whether a parent cell that matches no id is one name or a list of them.
class CellLists {
 public:
  /// Collective. `own_ids` is the text of this rank's ids. `ids` finds the file's ids in any form,
  /// and `cells` its unmatched cells.
  CellLists(const HierarchyRows& rows, std::string_view own_ids, Guesses& ids, Guesses& cells);

  /// The names point into `cell`.
  [[nodiscard]] CellNames names_in(std::string_view cell) const;

 private:
  enum class Reading { name, list, either };

  [[nodiscard]] Reading judge(std::string_view cell, const std::vector<std::string_view>& pieces,
                              char separator) const;
  [[nodiscard]] bool is_id(std::string_view name, bool is_likely = false) const {
    return ids_.find(name, is_likely) != not_found;
  }
  [[nodiscard]] bool is_in_ids(char letter) const {
    return separators_in_ids_.find(letter) != std::string::npos;
  }

  const ReadOptions& options_;
  Guesses& ids_;
  Guesses& cells_;
  std::string separators_in_ids_;
};

}  // namespace kinplace::detail
