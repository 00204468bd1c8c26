#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "partition/text/messages.hpp"

namespace kinplace::detail {

/// Maps a file's rows to line numbers. It stores only the rows at which lines were skipped.
class RowLines {
 public:
  explicit RowLines(std::string file_name) : file_name_(std::move(file_name)) {}

  /// Records the line of a row. Rows must be added in order.
  void add(std::int64_t row, std::int64_t line) {
    if (jumps_.empty() || jumps_.back().skipped != line - row) {
      jumps_.push_back({row, line - row});
    }
  }
  [[nodiscard]] std::int64_t line(std::int64_t row) const {
    return row + std::prev(std::ranges::upper_bound(jumps_, row, {}, &Jump::row))->skipped;
  }
  /// Returns the lines of the first `rows` rows.
  [[nodiscard]] std::vector<std::int64_t> all(std::int64_t rows) const {
    std::vector<std::int64_t> lines(rows);
    auto jump = jumps_.begin();
    for (std::int64_t row = 0; row < rows; ++row) {
      jump += jump + 1 != jumps_.end() && jump[1].row == row ? 1 : 0;
      lines[row] = row + jump->skipped;
    }
    return lines;
  }
  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  /// Returns "file:line: " for the row, the prefix of a message.
  [[nodiscard]] std::string locate(std::int64_t row) const {
    return detail::locate(file_name_, line(row));
  }
  [[noreturn]] void refuse(std::int64_t row, std::string_view cause) const {
    refuse_line(file_name_, line(row), cause);
  }

 private:
  struct Jump {
    std::int64_t row;
    std::int64_t skipped;
  };
  std::string file_name_;
  std::vector<Jump> jumps_;
};

}  // namespace kinplace::detail
