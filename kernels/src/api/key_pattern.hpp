#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/kernels/groups.hpp>

namespace kinplace::detail {

/// A segment for each key, whose rows ascend.
struct SortedKeys {
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> rows{};
  /// Instead of `rows` where there are more than Segments can name.
  std::vector<Index> wide_rows{};
};

}  // namespace kinplace::detail
