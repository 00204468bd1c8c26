#include "formats/csv_header.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

std::string normalised(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
  std::string result = lower_case(name.substr(0, name.find_last_not_of(' ') + 1));
  std::ranges::replace(result, ' ', '_');
  std::ranges::replace(result, '-', '_');
  return result;
}

std::string list_of(std::span<const std::string> names) {
  constexpr std::size_t most_shown = 12;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), most_shown))) {
    list += list.empty() ? "" : ", ";
    list += name.empty() ? "one with no name" : in_quotes(name);
  }
  return list + and_more(std::ssize(names) - static_cast<std::int64_t>(most_shown) + 1);
}

}  // namespace

CsvHeader::CsvHeader(CsvReader& reader) {
  if (!reader.next()) {
    throw InputError(fmt::format("{}: the file is empty; it needs a header row and a row an entity",
                                 reader.source().file_name()));
  }
  location_ = reader.source().locate(reader.line());
  names_.assign(reader.fields().begin(), reader.fields().end());
  // Spreadsheets pad every row to the widest cell that was ever touched.
  while (names_.back().empty()) {
    names_.pop_back();
  }
  claimed_.resize(names_.size());
}

std::optional<std::size_t> CsvHeader::find(std::string_view name, std::string_view other_names) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (normalised(names_[column]) != name) {
      continue;
    }
    if (found) {
      throw InputError(fmt::format("{}columns {} and {} are both named '{}'; rename or remove one",
                                   location_, *found + 1, column + 1, name));
    }
    found = column;
    claimed_[column] = true;
  }
  for (const std::string_view other : split_words(other_names)) {
    found = found ? found : find(other);
  }
  return found;
}

std::size_t CsvHeader::require(std::string_view name, std::string_view example,
                               std::string_view other_names) {
  if (const auto column = find(name, other_names)) {
    return *column;
  }
  throw InputError(
      fmt::format("{}no column is named '{}', only {}; the first row must be a header such as {}",
                  location_, name, list_of(names_), example));
}

std::optional<std::string> CsvHeader::unclaimed_warning(std::string_view known) const {
  std::vector<std::string> unclaimed;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (!claimed_[column]) {
      unclaimed.push_back(names_[column]);
    }
  }
  if (unclaimed.empty()) {
    return std::nullopt;
  }
  return fmt::format("{}ignoring the column{} {}; those that count are {}", location_,
                     unclaimed.size() == 1 ? "" : "s", list_of(unclaimed), known);
}

void CsvHeader::require_empty_surplus(const CsvReader& reader) const {
  const auto surplus = reader.fields().subspan(names_.size());
  const auto value =
      std::ranges::find_if_not(surplus, [](std::string_view text) { return text.empty(); });
  if (value != surplus.end()) {
    reader.fail(fmt::format(
        "{} stands past the header's {} columns; put a value that holds the delimiter in quotes",
        in_quotes(*value), names_.size()));
  }
}

}  // namespace kinplace::detail
