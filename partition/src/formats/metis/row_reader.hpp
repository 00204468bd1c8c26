#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/row_lines.hpp"
#include "model/row_blocks.hpp"
#include "partition/text/text_window.hpp"
#include "text/word_reader.hpp"

namespace kinplace::detail {

/// Reads a METIS or hMETIS file: a header, and then a row on each line that is no comment. Threads
/// take turns to read a piece of whole lines and to count them, and parse their pieces at the same
/// time. The error that is thrown is the first in the file, at any thread count.
class RowReader {
 public:
  /// Parses the reader's current line, which is this row of the file, and appends it to the block.
  using ParseRow = std::function<void(WordReader& reader, std::int64_t row, RowBlock& block)>;

  /// Reads up to the header. If there is none, the error shows its `form`.
  RowReader(InputFile file, std::string_view form);

  /// Returns a reader of the header's words. Use it only before read_rows().
  [[nodiscard]] WordReader& header() { return *header_; }
  /// Reads the rest of the file. Blank lines are rows only if `may_be_blank`.
  [[nodiscard]] std::vector<RowBlock> read_rows(bool may_be_blank, int threads,
                                                const ParseRow& parse_row);

  [[nodiscard]] std::int64_t row_count() const { return row_count_; }
  [[nodiscard]] const RowLines& row_lines() const { return row_lines_; }
  /// Throws an InputError that names the last line that has been read.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  /// Replaces `text` with the next whole lines. Returns false at the end of the file.
  [[nodiscard]] bool take_lines(std::string& text);
  void count_rows(std::string_view text, bool may_be_blank);

  TextWindow window_;
  RowLines row_lines_;
  std::string header_text_;
  std::optional<WordReader> header_;
  /// The text that has been taken from the window, but not yet returned by take_lines().
  std::string_view unread_;
  std::int64_t line_count_ = 0;
  std::int64_t row_count_ = 0;
};

}  // namespace kinplace::detail
