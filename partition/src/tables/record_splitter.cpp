#include "partition/tables/record_splitter.hpp"

#include <algorithm>

#include "partition/text/fields.hpp"
#include "partition/text/input_file.hpp"
#include "partition/text/input_limits.hpp"

namespace kinplace::detail {

RecordSplitter::RecordSplitter(char separator) : delimiter(separator) {
  // The last five bytes start or end a non-breaking space, or start a byte-order mark.
  for (const unsigned char byte : std::string_view("\" \t\xC2\xA0\xE2\xAF\xEF")) {
    needs_care_[byte] = byte != static_cast<unsigned char>(separator);
  }
  for (const unsigned char byte : {separator, '\n', '\r'}) {
    ends_field_[byte] = true;
  }
}

RecordSplitter::Outcome RecordSplitter::split(const char*& at, const char* end) {
  const auto byte = [](char letter) { return static_cast<unsigned char>(letter); };
  fields.clear();
  quoted_columns.clear();
  unquoted_.clear();
  line_count = 1;
  const char* next = at;
  // Concatenated files keep their byte-order marks, so any record may start with one.
  next += std::string_view(next, end).starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  const char separator = delimiter;
  char stop = separator;
  for (std::size_t count = 0; stop == separator; stop = *next++) {
    if (count++ == max_columns) {
      return Outcome::too_wide;
    }
    const bool needs_care = needs_care_[byte(*next)];
    next = needs_care ? skip_blanks(next, end) : next;
    if (needs_care && *next == '"') {
      next = add_quoted(next, end);
      if (next == nullptr || !ends_field_[byte(*next)]) {
        return next == nullptr ? Outcome::open_quote : Outcome::text_after_quote;
      }
      continue;
    }
    const char* const start = next;
    while (!ends_field_[byte(*next)]) {
      ++next;
    }
    fields.emplace_back(start, next);
    if (next != start && needs_care_[byte(next[-1])]) {
      fields.back() = trimmed(fields.back());
    }
  }
  at = std::min(stop == '\r' && *next == '\n' ? next + 1 : next, end);
  return Outcome::complete;
}

bool RecordSplitter::follow_quotes(std::string_view lines, bool is_quoted,
                                   const std::function<void(std::string_view)>& on_outside) const {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::size_t quote = is_quoted ? lines.find('"', at) : find_opening_quote(lines, at);
    if (!is_quoted && on_outside) {
      on_outside(lines.substr(at, quote - at));
    }
    if (quote == std::string_view::npos) {
      break;
    }
    const bool is_doubled = is_quoted && lines.substr(quote + 1).starts_with('"');
    is_quoted = is_doubled || !is_quoted;
    at = quote + (is_doubled ? 1 : 0);
  }
  return is_quoted;
}

std::size_t RecordSplitter::find_opening_quote(std::string_view lines, std::size_t at) const {
  const auto ends_field = [this](unsigned char byte) { return ends_field_[byte]; };
  while ((at = lines.find('"', at)) != std::string_view::npos) {
    const char* const quote = &lines[at];
    const char* start = std::find_if(std::reverse_iterator(quote), lines.rend(), ends_field).base();
    if (std::string_view(start, quote).starts_with(byte_order_mark) &&
        (start == lines.begin() || start[-1] != delimiter)) {
      start += byte_order_mark.size();
    }
    if (start == quote || skip_blanks(start, lines.end()) == quote) {
      break;
    }
    at = std::find_if(quote, lines.end(), ends_field) - lines.begin();
  }
  return at;
}

const char* RecordSplitter::skip_blanks(const char* at, const char* end) const {
  for (std::size_t size = 1; size > 0 && needs_care_[static_cast<unsigned char>(*at)]; at += size) {
    size = leading_space({at, end});
  }
  return at;
}

const char* RecordSplitter::add_quoted(const char* at, const char* end) {
  const char* close = std::find(at + 1, end, '"');
  std::string_view text(at + 1, close);
  if (close != end && close[1] == '"') {
    std::string& whole = unquoted_.emplace_front(text);
    while (close != end && close[1] == '"') {
      const char* const quote = close + 1;
      close = std::find(quote + 1, end, '"');
      whole.append(quote, close);
    }
    text = whole;
  }
  if (close == end) {
    return nullptr;
  }
  for (const char* letter = at; letter != close; ++letter) {
    line_count += *letter == '\n' || (*letter == '\r' && letter[1] != '\n') ? 1 : 0;
  }
  quoted_columns.push_back(fields.size());
  fields.push_back(text);
  return skip_blanks(close + 1, end);
}

}  // namespace kinplace::detail
