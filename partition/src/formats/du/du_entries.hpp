#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// A line of a du listing.
struct DuEntry {
  std::string_view path{};
  /// In bytes if it had a unit.
  double size = 0;
  /// du rounds sizes up, by less than this.
  double rounding = 1;
  std::int64_t line = 0;
};

struct DuEntries {
  std::vector<DuEntry> entries{};
  bool has_units = false;
  bool has_times = false;
};

/// The entries of `text`, which they view. Throws InputError.
[[nodiscard]] DuEntries parse_du_entries(std::string_view text, std::string_view file_name);

/// Whether the entries end in NUL, as with `du -0`. UTF-16 has NULs too, but sooner.
[[nodiscard]] bool has_nul_ended_entries(std::string_view start);

/// Whether a file that starts with `start` has the entries of a listing.
[[nodiscard]] bool starts_like_du_listing(std::string_view start);

}  // namespace kinplace::detail
