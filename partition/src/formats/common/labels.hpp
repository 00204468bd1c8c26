#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/constraint_data.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {

/// Returns the entries of a list with `separator` between them, without blanks. The list may stand
/// in brackets and its entries in quotes, as Python, JSON and PostgreSQL write them.
[[nodiscard]] std::vector<std::string_view> list_entries(std::string_view list,
                                                         std::string_view separator);

/// Returns the labels or tags in a cell, which has spaces, commas, semicolons or bars between them.
[[nodiscard]] std::vector<std::string_view> split_labels(std::string_view cell);

/// Adds the cells of `together`, `apart` or `needs` to their marks. Unless the file is read
/// literally, it refuses labels that would form other groups than the user is likely to mean.
class LabelReader {
 public:
  /// `kind` is the column's name. All arguments must outlive the reader.
  LabelReader(std::string_view kind, Marks& marks, std::string_view file_name,
              const ReadOptions& options);

  /// Throws InputError.
  void add(EntityIndex entity, std::string_view cell, std::int64_t line);

 private:
  /// Returns why the cell has two readings, or an empty text.
  [[nodiscard]] std::string find_doubt(std::string_view cell);

  std::string_view kind_;
  Marks& marks_;
  std::string_view file_name_;
  bool raises_doubts_;
  NameMap<std::string> label_by_lookalike_;
  /// Holds the first phrase such as "Group A" that starts with each word.
  NameMap<std::string> phrase_by_first_word_;
};

}  // namespace kinplace::detail
