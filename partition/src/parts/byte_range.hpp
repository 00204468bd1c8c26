#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "partition/parts/shared_file.hpp"

namespace kinplace::detail {

/// The bytes [begin, end) of an open regular file.
struct ByteRange {
  int descriptor = -1;
  std::string file_name;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  /// Fills `buffer` from the front of the range, and removes those bytes from the range. Returns
  /// their count, which is less only at the end. Throws InputError.
  std::size_t take(std::span<char> buffer);
};

/// Collective. Narrows `range`, which holds all rows of a file, to this rank's whole rows, and
/// returns their first line.
[[nodiscard]] std::int64_t take_own_rows(const Peers& peers, RowsStart start, ByteRange& range);

}  // namespace kinplace::detail
