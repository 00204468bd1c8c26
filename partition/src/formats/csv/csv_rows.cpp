#include "formats/csv/csv_rows.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

bool is_same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() && lower_case(a) == lower_case(b);
}

/// Whether each field is empty or one of `names`.
bool has_only(std::span<const std::string> names, std::span<const std::string_view> fields) {
  // Nearly every row fails within these, and needs no set.
  for (const std::string_view field : fields.first(std::min<std::size_t>(fields.size(), 8))) {
    const auto is_it = [field](const std::string& name) { return is_same_name(name, field); };
    if (!field.empty() && std::ranges::none_of(names, is_it)) {
      return false;
    }
  }
  std::set<std::string> known{""};
  for (const std::string& name : names) {
    known.insert(lower_case(name));
  }
  return std::ranges::all_of(
      fields, [&known](std::string_view field) { return known.contains(lower_case(field)); });
}

}  // namespace

CsvRows::CsvRows(CsvReader& reader, const CsvHeader& header, std::size_t id_column,
                 std::function<bool()> is_data)
    : reader_(reader), header_(header), id_column_(id_column), is_data_(std::move(is_data)) {
  for (const std::string& name : header.names()) {
    const auto first = static_cast<unsigned char>(name[0]);
    is_suspect_[first] = true;
    is_suspect_[first ^ ('a' - 'A')] = true;
  }
  for (const char first : std::string_view("#`\x1A")) {
    is_suspect_[static_cast<unsigned char>(first)] = true;
  }
}

bool CsvRows::holds_data() {
  const std::span<const std::string_view> fields = reader_.fields();
  // DOS puts that byte at the end of files that it joins.
  if (skip_remark() || (fields.size() == 1 && fields[0] == "\x1A") || skip_repeat()) {
    return false;
  }
  check_surplus();
  if (!reader_.field(id_column_).empty()) {
    return true;
  }
  return !std::ranges::any_of(fields, [this](auto field) { return skip_total(field); }) &&
         !skip_units();
}

void CsvRows::check_surplus() {
  const std::size_t size = reader_.fields().size();
  if (size > header_.padded_width()) {
    header_.require_fit(reader_);
  }
  for (std::size_t column = header_.names().size(); column < size && !has_note_; ++column) {
    if (!reader_.field(column).empty()) {
      has_note_ = true;
      reader_.warn(reader_.line(),
                   fmt::format("ignoring {} and all else in the last columns, which have no name",
                               in_quotes(reader_.field(column))));
    }
  }
}

bool CsvRows::skip_remark() {
  const std::string_view text = reader_.field(0);
  if (reader_.fields().size() > 1 || reader_.is_quoted(0) || !is_remark(text)) {
    return false;
  }
  if (text.starts_with('#') && !std::exchange(has_comment_, true)) {
    reader_.warn(reader_.line(),
                 fmt::format("skipping {} and any other comments; if it is an id, put it in quotes",
                             in_quotes(text)));
  }
  return true;
}

bool CsvRows::skip_repeat() {
  const std::span<const std::string> names = header_.names();
  const std::span<const std::string_view> fields = reader_.fields();
  if (std::ssize(fields) - std::ranges::count(fields, "") < header_.named_count() ||
      !has_only(names, fields) || (is_data_ && is_data_())) {
    return false;
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!is_same_name(names[column], reader_.field(column))) {
      reader_.fail("this row repeats the header in another order; give the joined files one order");
    }
  }
  if (!std::exchange(has_repeat_, true)) {
    reader_.warn(reader_.line(), "skipping this row and any others that repeat the header");
  }
  return true;
}

bool CsvRows::skip_units() {
  const std::span<const std::string_view> fields = reader_.fields();
  if (!std::exchange(is_first_, false) || std::ranges::any_of(fields, looks_like_number)) {
    return false;
  }
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (std::string unit = ColumnName(fields[column]).key; !unit.empty()) {
      reader_.set_unit(column, std::move(unit));
    }
  }
  reader_.warn(reader_.line(),
               "this row has no id and no numbers, so it is taken for a row of units");
  return true;
}

bool CsvRows::skip_total(std::string_view id) const {
  if (!is_total_label(id)) {
    return false;
  }
  reader_.warn(reader_.line(), fmt::format("skipping the row {} as one of totals", in_quotes(id)));
  return true;
}

}  // namespace kinplace::detail
