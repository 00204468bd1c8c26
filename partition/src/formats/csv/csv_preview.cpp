#include "formats/csv/csv_preview.hpp"

#include <algorithm>
#include <optional>

#include "formats/fields.hpp"
#include "model/input_limits.hpp"

namespace kinplace::detail {
namespace {

constexpr std::string_view usual_delimiters = ",;\t|";

/// The position of the first of `stops` outside quotes, or the end. A quote opens only at the start
/// of a field, which is what follows one of `delimiters`.
std::size_t find_unquoted(std::string_view text, std::string_view stops,
                          std::string_view delimiters) {
  bool may_open = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (may_open && text[at] == '"') {
      at = std::min(text.find('"', at + 1), text.size());  // a doubled quote opens again
    } else if (stops.find(text[at]) != std::string_view::npos) {
      return at;
    } else if (text[at] != ' ') {
      may_open = delimiters.find(text[at]) != std::string_view::npos;
    }
  }
  return text.size();
}

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = 0;
  char previous = 0;
  for (const char letter : text) {
    count += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
    previous = letter;
  }
  return count;
}

/// Excel takes a first line such as sep=; for the file's delimiter.
std::optional<char> named_delimiter(std::string_view record) {
  record.remove_prefix(record.starts_with('"') ? 1 : 0);
  const bool names_one = record.size() > 4 && lower_case(record.substr(0, 4)) == "sep=" &&
                         usual_delimiters.find(record[4]) != std::string_view::npos;
  return names_one ? std::optional(record[4]) : std::nullopt;
}

/// Those that `record` has, the commonest first, or else a comma.
std::string likely_delimiters(std::string_view record) {
  std::string delimiters(usual_delimiters);
  const auto field_count = [record](char delimiter) {
    return split_record(record, delimiter).size();
  };
  const auto most = std::ranges::max_element(delimiters, {}, field_count);
  std::rotate(delimiters.begin(), most, most + 1);
  std::erase_if(delimiters, [&](char delimiter) { return field_count(delimiter) == 1; });
  return delimiters.empty() ? "," : delimiters;
}

/// Those that stand in `text` from `start` to the layout's own.
std::vector<TitleRow> find_titles(std::string_view text, std::size_t start,
                                  const CsvLayout& layout) {
  std::vector<TitleRow> titles;
  for (std::string_view rest = text.substr(start, layout.start - start); !rest.empty();) {
    const std::int64_t line = layout.line - count_line_ends(rest);
    std::vector<std::string_view> cells = split_record(take_record(rest), layout.delimiter);
    std::erase(cells, "");
    if (!cells.empty() && !is_remark(cells.front())) {
      titles.push_back({line, {cells.begin(), cells.end()}});
    }
  }
  return titles;
}

}  // namespace

std::string_view take_record(std::string_view& text) {
  const std::string_view record = text.substr(0, find_unquoted(text, "\r\n", usual_delimiters));
  text.remove_prefix(record.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return record;
}

std::vector<std::string_view> split_record(std::string_view record, char delimiter) {
  std::vector<std::string_view> fields;
  for (std::size_t start = 0; start <= record.size() && fields.size() < max_columns;) {
    const std::size_t size = find_unquoted(record.substr(start), {&delimiter, 1}, {});
    const std::string_view field = trimmed(record.substr(start, size));
    const bool is_quoted = field.size() > 1 && field.starts_with('"') && field.ends_with('"');
    fields.push_back(is_quoted ? field.substr(1, field.size() - 2) : field);
    start += size + 1;
  }
  return fields;
}

CsvLayout find_layout(std::string_view text, const RowRank& rank) {
  std::string_view rest = text;
  const std::optional<char> named = named_delimiter(take_record(rest));
  rest = named ? rest : text;
  CsvLayout layout{.start = text.size() - rest.size()};
  const std::size_t first = layout.start;
  int best = -1;
  constexpr int most_records = 200;
  for (int count = 0; count < most_records && best < best_rank && !rest.empty(); ++count) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view record = take_record(rest);
    if (record.find_first_not_of(" \t,;") == std::string_view::npos) {
      continue;
    }
    for (const char delimiter : named ? std::string{*named} : likely_delimiters(record)) {
      if (const int found = rank(split_record(record, delimiter)); found > best) {
        best = found;
        layout = {.start = start, .delimiter = delimiter};
      }
    }
  }
  layout.line = 1 + count_line_ends(text.substr(0, layout.start));
  layout.titles = find_titles(text, first, layout);
  return layout;
}

bool is_remark(std::string_view first_field) {
  return first_field == "#" || first_field.starts_with("# ") || first_field.starts_with("```");
}

}  // namespace kinplace::detail
