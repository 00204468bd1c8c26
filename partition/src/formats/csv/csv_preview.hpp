#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Looks at CSV text ahead of the reader. Nothing here changes the text or refuses it.

namespace kinplace::detail {

/// Removes the first record from `text`, and returns it without its line end.
[[nodiscard]] std::string_view take_record(std::string_view& text);

/// The fields without the blanks and quotes around them. Quotes inside stay doubled.
[[nodiscard]] std::vector<std::string_view> split_record(std::string_view record, char delimiter);

/// How well the fields suit a table's first row, from 0 for not at all to best_rank.
using RowRank = std::function<int(std::span<const std::string_view> fields)>;
inline constexpr int best_rank = 4;

/// A row above a table that is neither empty nor a comment.
struct TitleRow {
  std::int64_t line = 0;
  std::vector<std::string> cells{};  ///< Those that are filled.
};

/// Where a table starts, and how it is written.
struct CsvLayout {
  std::size_t start = 0;
  std::int64_t line = 1;
  char delimiter = ',';
  std::vector<TitleRow> titles{};
};

/// The first of the best-ranked records near the start of `text`, tried with every delimiter unless
/// a line such as "sep=;" names it. Where none ranks, the first record that is filled.
[[nodiscard]] CsvLayout find_layout(std::string_view text, const RowRank& rank);

/// Whether a row that starts so is a comment, or the fence around a table copied from Markdown.
[[nodiscard]] bool is_remark(std::string_view first_field);

}  // namespace kinplace::detail
