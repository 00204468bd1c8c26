#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "partition/constraint_data.hpp"
#include "partition/parts/delivery.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {

/// Splits a list at `separator`, and returns its trimmed, non-empty entries. The list may be in
/// brackets and its entries in quotes, as Python, JSON and PostgreSQL write them.
[[nodiscard]] std::vector<std::string_view> list_entries(std::string_view list,
                                                         std::string_view separator);

/// Returns the labels or tags in a cell, which has spaces, commas, semicolons or bars between them.
[[nodiscard]] std::vector<std::string_view> split_labels(std::string_view cell);

/// Adds the labels in the cells of a `together`, `apart` or `needs` column to a Marks. Unless the
/// file is read literally, it refuses labels that may not form the groups that the user meant.
class LabelReader {
 public:
  /// `kind` is the column's name. All arguments must outlive the reader.
  LabelReader(std::string_view kind, Marks& marks, std::string_view file_name,
              const ReadOptions& options);

  /// Among several ranks, each first previews its cells in the order of the file, and then all call
  /// share(), so that add() compares a cell with those of all ranks.
  void preview(std::string_view cell, std::int64_t line);
  void share(const Peers& peers);

  /// Gives `entity` the labels in `cell`. Throws InputError if they are ambiguous.
  void add(EntityIndex entity, std::string_view cell, std::int64_t line);

 private:
  /// Returns why the cell is ambiguous, or "" if it is not.
  [[nodiscard]] std::string find_doubt(std::string_view cell, std::int64_t line);

  std::string_view kind_;
  Marks& marks_;
  std::string_view file_name_;
  bool raises_doubts_;
  NameMap<Sighting> label_by_lookalike_;
  /// Maps a word to the first phrase that starts with it, such as "Group" to "Group A".
  NameMap<Sighting> phrase_by_first_word_;
};

}  // namespace kinplace::detail
