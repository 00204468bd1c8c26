#include "formats/csv/csv_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "formats/warnings.hpp"
#include "model/input_limits.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {

CsvReader::CsvReader(InputFile file, ReadOptions options)
    : window_(std::move(file)), options_(std::move(options)) {
  // Beside the quote and the blanks: the ends of non-breaking spaces, and a byte-order mark's
  // start.
  for (const char byte : std::string_view("\" \t\xC2\xA0\xE2\xAF\xEF")) {
    needs_care_[static_cast<unsigned char>(byte)] = true;
  }
  set_delimiter(find_layout(window_.text(), [](auto) { return best_rank; }).delimiter);
}

void CsvReader::set_delimiter(char delimiter) {
  delimiter_ = delimiter;
  ends_field_ = {};
  for (const char letter : {delimiter_, '\n', '\r'}) {
    ends_field_[static_cast<unsigned char>(letter)] = true;
  }
  needs_care_['\t'] = delimiter != '\t';
}

std::vector<TitleRow> CsvReader::seek_table(const RowRank& rank) {
  CsvLayout layout = find_layout(window_.text(), rank);
  set_delimiter(layout.delimiter);
  window_.consume_to(window_.begin() + layout.start);
  next_line_ = layout.line;
  return std::move(layout.titles);
}

bool CsvReader::next() {
  while (!window_.is_last() || !window_.text().empty()) {
    line_ = next_line_;
    quoted_columns_.clear();
    if (scan_bare_record() || scan_record()) {
      if (!std::ranges::all_of(fields_, [](std::string_view text) { return text.empty(); })) {
        return true;
      }
    } else if (window_.is_last()) {
      fail("a quote opens in this row and never closes; write a quote inside quotes as \"\"");
    } else if (!window_.extend()) {
      fail(fmt::format("this row is longer than {} MiB; look for a quote that never closes",
                       max_line_size >> 20));
    }
  }
  fields_.clear();
  if (!std::exchange(has_finished_, true)) {
    finish();
  }
  return false;
}

void CsvReader::finish() {
  decimal_mark_.finish(*this);
  detail::warn(options_, window_.encoding_warning());
}

bool CsvReader::scan_bare_record() {
  const char* at = window_.begin();
  const char delimiter = delimiter_;
  char stop = delimiter;
  for (std::string_view& field : fields_) {
    const char* const start = at;
    if (stop != delimiter || needs_care_[static_cast<unsigned char>(*start)]) {
      return false;
    }
    while (!ends_field_[static_cast<unsigned char>(*at)]) {
      ++at;
    }
    if (at != start && needs_care_[static_cast<unsigned char>(at[-1])]) {
      return false;
    }
    field = {start, at};
    stop = *at++;
  }
  if (stop == delimiter || at >= window_.end()) {
    return false;
  }
  window_.consume_to(stop == '\r' && *at == '\n' ? at + 1 : at);
  ++next_line_;
  return true;
}

bool CsvReader::scan_record() {
  fields_.clear();
  // Files that were joined keep their marks.
  char* at =
      window_.begin() + (window_.text().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  char stop = delimiter_;
  while (stop == delimiter_) {
    if (fields_.size() == max_columns) {
      fail(fmt::format("this row has over {} columns; check the file's line ends", max_columns));
    }
    at = skip_blanks(at);
    at = *at == '"' ? scan_quoted_field(at) : scan_plain_field(at);
    if (at == nullptr) {
      return false;
    }
    stop = *at++;
  }
  // With no byte to spare, the line end may be the window's own, or a CR whose LF is yet to come.
  if (at >= window_.end() && !window_.is_last()) {
    return false;
  }
  if (stop == '\r' && *at == '\n') {
    ++at;
  }
  window_.consume_to(std::min(at, window_.end()));
  ++next_line_;
  finish_quoted_fields();
  return true;
}

char* CsvReader::skip_blanks(char* at) const {
  while (needs_care_[static_cast<unsigned char>(*at)] && *at != '"') {
    const std::size_t size = leading_space({at, window_.text().end()});
    if (size == 0) {
      break;
    }
    at += size;
  }
  return at;
}

char* CsvReader::scan_plain_field(char* at) {
  const char* start = at;
  while (!ends_field_[static_cast<unsigned char>(*at)]) {
    ++at;
  }
  fields_.push_back(trimmed({start, at}));
  return at;
}

char* CsvReader::scan_quoted_field(char* at) {
  char* const start = at + 1;
  char* close = std::find(start, window_.end(), '"');
  while (close != window_.end() && close[1] == '"') {
    close = std::find(close + 2, window_.end(), '"');
  }
  if (close == window_.end()) {
    return nullptr;
  }
  quoted_columns_.push_back(fields_.size());
  fields_.emplace_back(start, close);
  at = skip_blanks(close + 1);
  if (!ends_field_[static_cast<unsigned char>(*at)]) {
    fail(fmt::format("text follows the closing quote of {}; write a quote inside quotes as \"\"",
                     in_quotes(fields_.back())));
  }
  return at;
}

void CsvReader::finish_quoted_fields() {
  for (const std::size_t column : quoted_columns_) {
    const std::string_view raw = fields_[column];
    char* const start = window_.end() - (window_.end() - raw.data());
    char* kept = start;
    char previous = 0;
    for (std::size_t at = 0; at < raw.size(); at += previous == '"' ? 2 : 1) {
      const char letter = raw[at];
      next_line_ += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
      *kept++ = letter;
      previous = letter;
    }
    fields_[column] = {start, kept};
  }
}

std::optional<double> CsvReader::number(std::size_t column) {
  const std::string_view text = trimmed(field(column));
  std::optional<double> value = parse_number(text);
  if (!value || (!decimal_mark_.is_point() && text.find('.') != std::string_view::npos)) {
    const std::optional<std::string> plain = decimal_mark_.plain(text, *this, column);
    value = plain ? parse_number(*plain) : std::nullopt;
  }
  if (value && std::isinf(*value) && text.find_first_of("iI") == std::string_view::npos) {
    fail(fmt::format("{} is too large for a double; scale the column down", in_quotes(text)));
  }
  return value;
}

std::optional<std::int64_t> CsvReader::memory(std::size_t column) {
  const std::string_view text = trimmed(field(column));
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const bool has_unit = digits < text.size();
  const std::optional<std::string> count =
      decimal_mark_.plain(text.substr(0, digits), *this, column, has_unit);
  if (!count) {
    return std::nullopt;
  }
  if (has_unit || column >= units_.size()) {
    return parse_memory(*count + std::string(text.substr(digits)));
  }
  if (!is_memory_unit(units_[column])) {
    fail(fmt::format(
        "the header gives {} the unit {}; write one such as MB or GiB, or none for bytes",
        in_quotes(text), in_quotes(units_[column])));
  }
  return parse_memory(*count + units_[column]);
}

void CsvReader::set_unit(std::size_t column, std::string unit) {
  units_.resize(std::max(units_.size(), column + 1));
  units_[column] = std::move(unit);
}

std::vector<Cells> CsvReader::upcoming(int most_records) const {
  std::vector<Cells> columns(fields_.size() + 1);
  std::string_view rest = window_.text();
  for (int count = 0; count < most_records && !rest.empty(); ++count) {
    const Cells record = split_record(take_record(rest), delimiter_);
    if (rest.empty() && !window_.is_last()) {
      break;
    }
    for (std::size_t column = 0; column < std::min(record.size(), columns.size()); ++column) {
      if (!record[column].empty()) {
        columns[column].push_back(record[column]);
      }
    }
  }
  return columns;
}

bool CsvReader::has_unnamed_row_numbers() const {
  std::string_view rest = window_.text();
  const std::vector<std::string_view> record = split_record(take_record(rest), delimiter_);
  return window_.text().starts_with("\"1\"") && record.size() == fields_.size() + 1 &&
         !record.back().empty();
}

void CsvReader::warn(std::int64_t line, std::string_view text) const {
  detail::warn(options_, window_.locate(line).append(text));
}

void CsvReader::warn_of_titles(std::span<const TitleRow> titles) const {
  if (!titles.empty()) {
    warn(titles[0].line, fmt::format("skipping the row {}{} above the table",
                                     in_quotes(titles[0].cells[0]), and_more(std::ssize(titles))));
  }
}

void CsvReader::fail(std::string_view cause) const {
  throw InputError(window_.locate(line_).append(cause));
}

}  // namespace kinplace::detail
