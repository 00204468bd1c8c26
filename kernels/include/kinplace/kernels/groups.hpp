#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>

#include <kinplace/kernels/segments.hpp>

namespace kinplace {

namespace detail {
struct SortedKeys;
}

/// Rows grouped by unsorted keys: row i belongs to group keys[i]. Sorting them is most of the
/// work, so keep the pattern while the keys stay the same. It does not refer to `keys`, and copies
/// are cheap.
class KeyPattern {
 public:
  /// Throws ShapeError unless every key is in [0, key_count).
  KeyPattern(std::span<const std::int32_t> keys, Index key_count);
  KeyPattern(std::span<const std::int64_t> keys, Index key_count);

  /// For the library's own use.
  explicit KeyPattern(std::shared_ptr<const detail::SortedKeys> sorted);
  [[nodiscard]] const detail::SortedKeys& sorted() const;

 private:
  std::shared_ptr<const detail::SortedKeys> sorted_;
};

enum class Each { row, column };

/// Which elements of a matrix are combined. Each::row and Each::column give a result for every
/// row or column, in an output of one row or one column. Segments and keys group the rows, and give
/// a row of results for every group, column by column. The output is overwritten.
using Groups = std::variant<Each, Segments, KeyPattern>;

}  // namespace kinplace
