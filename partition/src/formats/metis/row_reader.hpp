#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/row_blocks.hpp"
#include "partition/parts/shared_file.hpp"
#include "partition/tables/row_lines.hpp"
#include "text/word_reader.hpp"

namespace kinplace::detail {

/// Reads a METIS or hMETIS file: a header, and then a row on each line that is no comment. Threads
/// take turns to read a piece of whole lines and to count them, and parse their pieces at the same
/// time. The error that is thrown is the first in the file, at any thread count. Among several
/// ranks, each counts the rows of its part, and then reads them.
class RowReader {
 public:
  /// Parses the reader's current line, which is this row of the file, and appends it to the block.
  using ParseRow = std::function<void(WordReader& reader, std::int64_t row, RowBlock& block)>;

  /// The file must outlive the reader.
  explicit RowReader(SharedFile& file) : file_(file), row_lines_(file.name()) {}

  /// On rank 0 only. Returns a reader of the header's words. If there is no header, the error shows
  /// its `form`.
  [[nodiscard]] WordReader& header(std::string_view form);
  /// Collective. Reads this rank's part of the rest. Blank lines are rows only if `may_be_blank`.
  [[nodiscard]] std::vector<RowBlock> read_rows(bool may_be_blank, int threads,
                                                const ParseRow& parse_row);

  /// Returns the blocks of rows that the ranks have read.
  [[nodiscard]] const Firsts& firsts() const { return firsts_; }
  /// Collective. Returns the line of a row.
  [[nodiscard]] std::int64_t line_of(std::int64_t row) const;
  /// Throws an InputError that names the last line that has been read.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  /// Replaces `text` with the next whole lines. Returns false at the end of the file.
  [[nodiscard]] bool take_lines(std::string& text);
  void count_rows(std::string_view text, bool may_be_blank);
  /// Collective. Moves to this rank's part, and finds the number of its first row.
  void start_part(bool may_be_blank);
  [[nodiscard]] std::vector<RowBlock> parse_rows(bool may_be_blank, int threads,
                                                 const ParseRow& parse_row);

  SharedFile& file_;
  std::optional<TextWindow> window_;
  Firsts firsts_;
  RowLines row_lines_;
  std::string header_text_;
  std::optional<WordReader> header_;
  /// The text that has been taken from the window, but not yet returned by take_lines().
  std::string_view unread_;
  std::int64_t line_count_ = 0;
  std::int64_t row_count_ = 0;
};

}  // namespace kinplace::detail
