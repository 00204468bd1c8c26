#include "formats/metis/row_reader.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "model/threads.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/line_error.hpp"
#include "parts/line_ends.hpp"

namespace kinplace::detail {
namespace {

/// The rows in one piece of a file, or the error in it.
struct ParsedPiece {
  RowBlock block;
  std::exception_ptr error;
};

/// Parses the reader's lines. The block grows in `scratch`, so that the result has no spare room.
RowBlock parse_piece(WordReader& reader, std::int64_t row, bool may_be_blank,
                     const RowReader::ParseRow& parse_row, RowBlock& scratch) {
  scratch.restart(row);
  while (reader.next_line(may_be_blank)) {
    parse_row(reader, row++, scratch);
  }
  return scratch;
}

std::vector<RowBlock> blocks_or_first_error(std::deque<ParsedPiece>& pieces) {
  std::vector<RowBlock> blocks;
  for (ParsedPiece& piece : pieces) {
    if (piece.error) {
      std::rethrow_exception(piece.error);
    }
    if (piece.block.row_count() > 0 || !piece.block.entity_weights.empty()) {
      blocks.push_back(std::move(piece.block));
    }
  }
  return blocks;
}

}  // namespace

WordReader& RowReader::header(std::string_view form) {
  window_.emplace(file_.open_start());
  for (bool is_found = false; !is_found; line_count_ = header_->line()) {
    if (!take_lines(header_text_)) {
      fail(fmt::format("the file is empty; it needs the header '{}'", form));
    }
    is_found = header_.emplace(file_.name(), header_text_, line_count_).next_line();
  }
  unread_ = header_->later_lines();
  return *header_;
}

bool RowReader::take_lines(std::string& text) {
  text = std::exchange(unread_, {});
  bool has_line_end = !text.empty();
  while (!has_line_end && !(window_->is_last() && window_->text().empty())) {
    const std::string_view ready = window_->text();
    std::size_t size = window_->is_last() ? ready.size() : size_through_last(ready, "\n\r");
    has_line_end = size > 0;
    size = has_line_end ? size : size_through_last(ready, " \t");
    text += ready.substr(0, size);
    window_->consume_to(ready.data() + size);
    if (!window_->is_last() && !window_->extend()) {
      refuse_line(file_.name(), line_count_ + 1,
                  fmt::format("this word is longer than {}; split it, or check the file's format",
                              in_bytes(max_line_size)));
    }
  }
  return !text.empty();
}

void RowReader::count_rows(std::string_view text, bool may_be_blank) {
  if (may_be_blank && text.find('%') == std::string_view::npos &&
      text.find('\r') == std::string_view::npos) {
    const std::int64_t lines = count_line_feeds(text) + (text.ends_with('\n') ? 0 : 1);
    row_lines_.add(row_count_, line_count_ + 1);
    row_count_ += lines;
    line_count_ += lines;
    return;
  }
  WordReader reader("", text, line_count_);
  while (reader.next_line(may_be_blank)) {
    row_lines_.add(row_count_++, reader.line());
  }
  line_count_ = reader.line();
}

void RowReader::start_part(bool may_be_blank) {
  const Peers& peers = file_.peers();
  file_.split(peers.is_root() ? RowsStart{window_->offset() - std::ssize(unread_), line_count_ + 1}
                              : RowsStart());
  const auto start = [this](std::int64_t row) {
    window_.emplace(file_.open_part(), TextWindow::Part{});
    unread_ = {};
    row_lines_ = RowLines(file_.name());
    line_count_ = file_.first_line() - 1;
    row_count_ = row;
  };
  start(0);
  try {
    for (std::string text; peers.rank() + 1 < peers.size() && take_lines(text);) {
      count_rows(text, may_be_blank);
    }
  } catch (const LineError&) {
    row_lines_ = RowLines(file_.name());  // parsing will meet this fault again, or an earlier one
  }
  start(peers.firsts(row_count_)[peers.rank()]);
}

std::vector<RowBlock> RowReader::read_rows(bool may_be_blank, int threads,
                                           const ParseRow& parse_row) {
  const Peers& peers = file_.peers();
  if (!peers.is_alone()) {
    start_part(may_be_blank);
  }
  const std::int64_t first_row = row_count_;
  std::vector<RowBlock> blocks = parse_rows(may_be_blank, threads, parse_row);
  file_.close();
  firsts_ = peers.firsts(row_count_ - first_row);
  line_count_ = peers.most(line_count_);
  return blocks;
}

std::int64_t RowReader::line_of(std::int64_t row) const {
  const Peers& peers = file_.peers();
  return peers.most(block_of(firsts_, row) == peers.rank() ? row_lines_.line(row) : 0);
}

std::vector<RowBlock> RowReader::parse_rows(bool may_be_blank, int threads,
                                            const ParseRow& parse_row) {
  std::deque<ParsedPiece> pieces;
  std::mutex turn;
  std::atomic<bool> has_failed = false;
  for_tasks(window_->is_last() ? 1 : usable_threads(threads), threads, [&](std::size_t /*task*/) {
    std::string text;
    RowBlock scratch;
    for (bool has_more = true; has_more;) {
      std::unique_lock lock(turn);
      ParsedPiece& piece = pieces.emplace_back();
      try {
        has_more = !has_failed && take_lines(text);
        if (has_more) {
          const std::int64_t first_row = row_count_;
          const std::int64_t lines_before = line_count_;
          count_rows(text, may_be_blank);
          lock.unlock();
          WordReader reader(file_.name(), text, lines_before);
          piece.block = parse_piece(reader, first_row, may_be_blank, parse_row, scratch);
        }
      } catch (...) {
        piece.error = std::current_exception();
        has_failed = true;
      }
    }
  });
  return blocks_or_first_error(pieces);
}

void RowReader::fail(std::string_view cause) const {
  refuse_line(file_.name(), std::max<std::int64_t>(line_count_, 1), cause);
}

}  // namespace kinplace::detail
