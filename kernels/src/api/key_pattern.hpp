#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/kernels/groups.hpp>

namespace kinplace::detail {

/// The rows sorted by key: one segment for each key, with its rows in ascending order.
struct SortedKeys {
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> rows{};
  /// Replaces `rows` if there are too many rows for 32-bit indices.
  std::vector<Index> wide_rows{};
};

}  // namespace kinplace::detail
