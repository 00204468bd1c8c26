#include "formats/csv_reader.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

char find_delimiter(std::string_view text) {
  constexpr std::string_view candidates = ",;\t";
  std::array<std::size_t, candidates.size()> counts{};
  const std::size_t first = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  bool is_quoted = false;
  for (const char letter : text.substr(first)) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (letter == '\n' || letter == '\r')) {
      break;
    } else if (const auto at = candidates.find(letter); !is_quoted && at < counts.size()) {
      ++counts[at];
    }
  }
  return candidates[std::ranges::max_element(counts) - counts.begin()];
}

/// As in 1.200, which is 1200 in most countries that separate fields with semicolons.
bool may_mark_thousands(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const std::size_t point = text.find('.');
  return point >= 1 && point <= 3 && text.front() != '0' && text.size() == point + 4 &&
         parse_whole_number(text.substr(point + 1));
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& path)
    : window_(path), delimiter_(find_delimiter(window_.text())) {
  for (const char letter : {delimiter_, '\n', '\r'}) {
    ends_field_[static_cast<unsigned char>(letter)] = true;
  }
}

bool CsvReader::next() {
  while (!window_.is_last() || !window_.text().empty()) {
    line_ = next_line_;
    if (scan_bare_record() || scan_record()) {
      if (!std::ranges::all_of(fields_, [](std::string_view text) { return text.empty(); })) {
        return true;
      }
    } else if (window_.is_last()) {
      fail("a quote opens in this row and never closes; write a quote inside quotes as \"\"");
    } else if (!window_.extend()) {
      fail(fmt::format("this row is longer than {} MiB; look for a quote that never closes",
                       TextWindow::max_size >> 20));
    }
  }
  fields_.clear();
  require_clear_decimal_mark();
  return false;
}

bool CsvReader::scan_bare_record() {
  const char* at = window_.begin();
  const char delimiter = delimiter_;
  char stop = delimiter;
  for (std::string_view& field : fields_) {
    const char* const start = at;
    if (stop != delimiter || *start == '"' || is_blank(*start)) {
      return false;
    }
    while (!ends_field_[static_cast<unsigned char>(*at)]) {
      ++at;
    }
    if (at != start && is_blank(at[-1])) {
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
  quoted_columns_.clear();
  char* at = window_.begin();
  char stop = delimiter_;
  while (stop == delimiter_) {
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

bool CsvReader::is_blank(char letter) const {
  return letter == ' ' || (letter == '\t' && delimiter_ != '\t');
}

char* CsvReader::skip_blanks(char* at) const {
  while (is_blank(*at)) {
    ++at;
  }
  return at;
}

char* CsvReader::scan_plain_field(char* at) {
  const char* start = at;
  while (!ends_field_[static_cast<unsigned char>(*at)]) {
    ++at;
  }
  const char* end = at;
  while (end != start && is_blank(end[-1])) {
    --end;
  }
  fields_.emplace_back(start, end);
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
  const std::string_view text = field(column);
  const std::size_t mark = delimiter_ == ';' ? text.find_first_of(",.") : std::string_view::npos;
  std::optional<double> value;
  if (mark == std::string_view::npos) {
    value = parse_number(text);
  } else {
    std::string with_point(text);
    with_point[mark] = '.';
    value = parse_number(with_point);
    if (value) {
      note_decimal_mark(text[mark], text);
    }
  }
  if (value && std::isinf(*value) && text.find_first_of("iI") == std::string_view::npos) {
    fail(fmt::format("{} is too large for a double; scale the column down", in_quotes(text)));
  }
  return value;
}

std::optional<std::int64_t> CsvReader::memory(std::size_t column) {
  std::string text(field(column));
  const std::size_t mark = delimiter_ == ';' ? text.find_first_of(",.") : std::string::npos;
  if (mark != std::string::npos) {
    note_decimal_mark(text[mark], text.substr(0, text.find_last_of("0123456789") + 1));
    text[mark] = '.';
  }
  return parse_memory(text);
}

void CsvReader::note_decimal_mark(char mark, std::string_view text) {
  if (decimal_mark_ == 0) {
    decimal_mark_ = mark;
    decimal_mark_line_ = line_;
    doubtful_number_ = text;
  } else if (mark != decimal_mark_) {
    fail(fmt::format(
        "the number {} has '{}' where line {} has '{}'; use one decimal mark, and none between "
        "thousands",
        in_quotes(text), mark, decimal_mark_line_, decimal_mark_));
  }
  if (!may_mark_thousands(text)) {
    doubtful_number_.clear();
  }
}

void CsvReader::require_clear_decimal_mark() const {
  if (!doubtful_number_.empty()) {
    throw InputError(fmt::format(
        "{}the point in {} may mark decimals or thousands; between semicolons, write decimals "
        "with a comma and no marks between thousands",
        window_.locate(decimal_mark_line_), in_quotes(doubtful_number_)));
  }
}

void CsvReader::fail(std::string_view cause) const {
  throw InputError(window_.locate(line_).append(cause));
}

}  // namespace kinplace::detail
