#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kinplace::detail {

struct DuEntry {
  std::string_view path{};
  /// The size, which is in bytes if it had a unit.
  double size = 0;
  /// The precision of `size`. du rounds sizes up by less than this.
  double rounding = 1;
  std::int64_t line = 0;
};

struct DuEntries {
  std::vector<DuEntry> entries{};
  bool has_units = false;
  bool has_times = false;
};

/// Parses a du listing. The entries' paths point into `text`. Throws InputError.
[[nodiscard]] DuEntries parse_du_entries(std::string_view text, std::string_view file_name);

/// Tells whether entries end in NUL, as with `du -0`. UTF-16 text has its first NUL sooner.
[[nodiscard]] bool has_nul_ended_entries(std::string_view start);

/// Tells whether a file that begins with `start` looks like a du listing.
[[nodiscard]] bool starts_like_du_listing(std::string_view start);

}  // namespace kinplace::detail
