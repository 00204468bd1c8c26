#include "partition/tables/csv_reader.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

using Outcome = RecordSplitter::Outcome;

bool is_filled(std::string_view field) {
  return !field.empty();
}

/// A line at which the table may start, with the delimiter that suits that line best.
struct TableStart {
  const char* at = nullptr;
  char delimiter = ',';
  int rank = 0;
  std::ptrdiff_t filled = 0;
};

/// Tries each line of `text` with each of `delimiters`, until one has the best rank.
std::vector<TableStart> try_lines(std::string_view text, std::string_view delimiters,
                                  const CsvReader::Rank& rank) {
  constexpr std::size_t most_lines = 200;
  std::vector<TableStart> starts;
  while (!text.empty() && starts.size() < most_lines &&
         (starts.empty() || starts.back().rank < CsvReader::best_rank)) {
    TableStart best{text.begin(), delimiters[0]};
    for (const char delimiter : delimiters) {
      RecordSplitter splitter(delimiter);
      if (const char* at = text.begin(); splitter.split(at, text.end()) == Outcome::complete) {
        const TableStart start{text.begin(), delimiter, rank(splitter.fields),
                               std::ranges::count_if(splitter.fields, is_filled)};
        best =
            std::pair(start.rank, start.filled) > std::pair(best.rank, best.filled) ? start : best;
      }
    }
    if (take_line(text).find_first_not_of(" \t,;") != std::string_view::npos) {
      starts.push_back(best);
    }
  }
  return starts;
}

}  // namespace

bool is_remark(std::string_view first_field) {
  return first_field == "#" || first_field.starts_with("# ") || first_field.starts_with("```");
}

CsvReader::CsvReader(InputFile file, ReadOptions options, const Rank& rank)
    : window_(std::move(file)), options_(std::move(options)) {
  seek_table(rank);
  decimals_ = DecimalReader(file_name(), splitter_.delimiter, options_);
  std::int64_t line = next_line_;
  sample_ = copy_records(window_.begin(), window_.end(), line);
  is_sample_whole_ = window_.is_last();
  if (!is_sample_whole_ && !sample_.empty()) {
    sample_.back().cells.back().clear();  // the window's end may have cut this cell short
  }
}

void CsvReader::seek_table(const Rank& rank) {
  std::string_view delimiters = ",;\t|";
  std::string_view rest = window_.text();
  // Excel takes a first line such as sep=; for the file's delimiter.
  const std::string first =
      lower_case(take_line(rest).substr(window_.text().starts_with('"') ? 1 : 0, 5));
  if (first.size() == 5 && first.starts_with("sep=") &&
      delimiters.find(first[4]) != std::string::npos) {
    delimiters = delimiters.substr(delimiters.find(first[4]), 1);
    window_.consume_to(rest.begin());
    ++next_line_;
  }
  const std::vector<TableStart> starts = try_lines(window_.text(), delimiters, rank);
  if (starts.empty()) {
    return;
  }
  auto best = std::ranges::max_element(starts, {}, &TableStart::rank);
  if (best->rank == 0) {  // no header: take the first wide row, so that the error points to it
    const auto most = std::ranges::max(starts, {}, &TableStart::filled).filled;
    best = std::ranges::find_if(
        starts, [most](auto start) { return 2 * start.filled > most || most == 0; });
  }
  splitter_ = RecordSplitter(best->delimiter);
  titles_ = copy_records(window_.begin(), best->at, next_line_);
  window_.consume_to(best->at);
}

std::vector<Record> CsvReader::copy_records(const char* at, const char* stop, std::int64_t& line) {
  std::vector<Record> records;
  while (at < stop) {
    std::string_view rest(at, stop);
    if (splitter_.split(at, window_.end()) != Outcome::complete || at > stop) {
      splitter_.fields = {take_line(rest)};  // a title may have stray quotes
      splitter_.line_count = 1;
      at = rest.data();
    }
    if (std::ranges::any_of(fields(), is_filled)) {
      records.push_back({line, {fields().begin(), fields().end()}});
    }
    line += splitter_.line_count;
  }
  return records;
}

bool CsvReader::next() {
  while (!window_.is_last() || !window_.text().empty()) {
    line_ = window_.text().empty() ? line_ : next_line_;
    const char* at = window_.begin();
    const Outcome outcome = splitter_.split(at, window_.end());
    // A line end at the window's end may be its sentinel, or a CR whose LF has not been read yet.
    if (outcome == Outcome::complete && (at < window_.end() || window_.is_last())) {
      window_.consume_to(at);
      next_line_ += splitter_.line_count;
      if (std::ranges::any_of(fields(), is_filled)) {
        return true;
      }
    } else if (outcome == Outcome::too_wide) {
      fail(fmt::format("this row has over {} columns; check the file's line ends", max_columns));
    } else if (outcome == Outcome::text_after_quote) {
      fail(fmt::format("text follows the closing quote of {}; write a quote inside quotes as \"\"",
                       in_quotes(fields().back())));
    } else if (window_.is_last()) {
      fail("a quote opens in this row and never closes; write a quote inside quotes as \"\"");
    } else if (!window_.extend()) {
      fail(fmt::format("this row is longer than {}; look for a quote that never closes",
                       in_bytes(max_line_size)));
    }
  }
  return false;
}

void CsvReader::continue_in(InputFile part, std::int64_t line) {
  splitter_.fields.clear();
  window_ = TextWindow(std::move(part), TextWindow::Part{});
  next_line_ = line;
}

void CsvReader::expect_numbers(std::size_t column, std::size_t first) {
  for (std::size_t at = first; at < sample_.size(); ++at) {
    decimals_.learn(trimmed(sample_[at].cell(column)), sample_[at].line);
  }
}

std::optional<double> CsvReader::number(std::size_t column) {
  std::string_view text = trimmed(field(column));
  std::optional<double> value = parse_number(text);
  std::optional<std::string> plain;
  if (!value || (!decimals_.has_point() && text.find('.') != std::string_view::npos)) {
    plain = decimals_.plain(text, line_);
    value = plain ? parse_number(*plain) : std::nullopt;
  }
  if (value && std::isinf(*value) && text.find_first_of("iI") == std::string_view::npos) {
    fail(fmt::format("{} is too large for a double; scale the column down", in_quotes(text)));
  }
  if (value && is_rounded_whole(plain ? *plain : text, *value)) {
    fail(
        fmt::format("the whole number {} is past 2^53, so a double would round it; use a larger "
                    "unit, or write it with an exponent to allow that",
                    in_quotes(text)));
  }
  return value;
}

std::optional<std::int64_t> CsvReader::memory(std::size_t column, const std::string& unit) {
  const std::string_view text = trimmed(field(column));
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const bool has_unit = digits < text.size();
  const auto count = decimals_.plain(trimmed(text.substr(0, digits)), line_, has_unit);
  if (count && !has_unit && !is_memory_unit(unit)) {
    fail(fmt::format(
        "the header gives {} the unit {}; write one such as MB or GiB, or none for bytes",
        in_quotes(text), in_quotes(unit)));
  }
  return count ? parse_memory(*count + (has_unit ? std::string(text.substr(digits)) : unit))
               : std::nullopt;
}

void CsvReader::warn(std::int64_t line, std::string_view text) const {
  detail::warn(options_, locate(file_name(), line).append(text));
}

void CsvReader::fail(std::string_view cause) const {
  refuse_line(file_name(), line_, cause);
}

}  // namespace kinplace::detail
