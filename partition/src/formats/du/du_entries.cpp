#include "formats/du/du_entries.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// A size as du prints it: 12, 4.0K, 1,5M, 7GiB or 3kB.
struct Size {
  double count = 0;
  bool has_decimals = false;
  bool has_unit = false;
  /// The unit as a power of 1000 or 1024.
  int power = 0;
  bool is_metric = false;
};

std::optional<Size> parse_size(std::string_view text) {
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.,")));
  std::string_view unit = text.substr(digits.size());
  // Only sizes below 10 have a decimal, and only with a unit.
  const bool has_decimals = digits.size() == 3 && (digits[1] == '.' || digits[1] == ',');
  if (has_decimals && !unit.empty()) {
    digits.erase(1, 1);
  }
  const std::optional<std::int64_t> whole = parse_whole_number(digits);
  if (!whole) {
    return std::nullopt;
  }
  Size size{.count = static_cast<double>(*whole),
            .has_decimals = has_decimals,
            .has_unit = !unit.empty()};
  if (unit.empty() || unit == "B") {
    return size;
  }
  size.power = static_cast<int>(std::string_view("kmgtpe").find(lower_case(unit)[0]) + 1);
  size.is_metric = unit[0] == 'k' || unit.substr(1) == "B";
  unit.remove_prefix(1);
  return size.power > 0 && (unit.empty() || unit == "B" || unit == "iB") ? std::optional(size)
                                                                         : std::nullopt;
}

/// Removes the size from `line`, which leaves the path. Text copied from a terminal has spaces in
/// place of the tab.
std::optional<Size> take_size(std::string_view& line) {
  const std::optional<Size> size = parse_size(take_word(line));
  const std::size_t gap = line.starts_with('\t') ? 1 : line.find_first_not_of(' ');
  line.remove_prefix(std::min(gap, line.size()));
  return line.empty() ? std::nullopt : size;
}

/// Returns the byte that ends entries. Names may hold a CR, so it is chosen only if there is no LF.
char separator_of(std::string_view text) {
  if (has_nul_ended_entries(text)) {
    return '\0';
  }
  return text.find('\n') == std::string_view::npos ? '\r' : '\n';
}

std::string_view take_entry(std::string_view& text, char separator) {
  std::string_view entry = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(entry.size() + 1, text.size()));
  return entry;
}

/// Tells whether `du --time` has put a date and a tab before the path.
bool starts_with_time(const DuEntry& entry) {
  const std::string_view path = entry.path;
  return path.size() > 10 && parse_whole_number(path.substr(0, 4)) && path[4] == '-' &&
         path[7] == '-' && path.substr(0, path.size() - 1).find('\t') != std::string_view::npos;
}

/// Strips a timestamp or trailing terminal padding from the paths, if every line has it.
void trim_paths(DuEntries& listing) {
  listing.has_times = std::ranges::all_of(listing.entries, starts_with_time);
  const bool is_padded = std::ranges::all_of(listing.entries, [](const DuEntry& entry) {
    return entry.path.ends_with(' ') || entry.path.ends_with('\t');
  });
  for (DuEntry& entry : listing.entries) {
    std::string_view& path = entry.path;
    path.remove_prefix(listing.has_times ? path.find('\t') + 1 : 0);
    if (const std::size_t last = path.find_last_not_of(" \t");
        is_padded && last != std::string_view::npos) {
      path = path.substr(0, last + 1);
    }
  }
}

void set_sizes(const std::vector<Size>& sizes, DuEntries& listing) {
  // The output of du --si differs only in its lower-case k, so one such unit sets the base.
  const double base = std::ranges::any_of(sizes, &Size::is_metric) ? 1000 : 1024;
  listing.has_units = std::ranges::any_of(sizes, &Size::has_unit);
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    DuEntry& entry = listing.entries[at];
    entry.rounding = std::pow(base, sizes[at].power) / (sizes[at].has_decimals ? 10 : 1);
    entry.size = std::round(sizes[at].count * entry.rounding);
  }
}

}  // namespace

DuEntries parse_du_entries(std::string_view text, std::string_view file_name) {
  const char separator = separator_of(text);
  const bool has_crlf = separator == '\n' && text.substr(0, text.find('\n')).ends_with('\r');
  DuEntries listing;
  std::vector<Size> sizes;
  for (std::int64_t line = 1; !text.empty(); ++line) {
    std::string_view entry = take_entry(text, separator);
    entry.remove_suffix(has_crlf && entry.ends_with('\r') ? 1 : 0);
    std::string_view path = entry;
    if (const std::optional<Size> size = take_size(path)) {
      require_short_id(path, file_name, line);
      sizes.push_back(*size);
      listing.entries.push_back({.path = path, .line = line});
    } else if (!trimmed(entry).empty()) {
      refuse_line(file_name, line,
                  fmt::format("{} is not a size and a path; keep du's own errors out of the "
                              "listing, and use du -0 if a name has a line break",
                              in_quotes(entry)));
    }
  }
  set_sizes(sizes, listing);
  trim_paths(listing);
  return listing;
}

bool has_nul_ended_entries(std::string_view start) {
  const std::size_t end = start.find('\0');
  std::string_view first = start.substr(0, end);
  return end != std::string_view::npos && take_size(first);
}

bool starts_like_du_listing(std::string_view start) {
  // A table of numbers has the same form, but no paths.
  const bool has_path =
      start.find('/') != std::string_view::npos || start.find("\t.\n") != std::string_view::npos;
  const char separator = separator_of(start);
  constexpr int enough = 6;
  int entries = 0;
  while (entries < enough && !start.empty()) {
    const std::string_view entry = take_entry(start, separator);
    if (std::string_view path = entry; take_size(path)) {
      ++entries;
    } else if (!trimmed(entry).empty()) {
      return entry.starts_with("du: ");
    }
  }
  return has_path || separator == '\0';
}

}  // namespace kinplace::detail
