// Groups tell a reduction which elements of a matrix to combine into each result:
//
//   reduce(device, x, Each::column, Op::sum, column_sums);
//   KeyPattern by_cell(cell_of_particle, cell_count);
//   reduce(device, particle_mass, by_cell, Op::sum, cell_mass);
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

/// A grouping of rows by unsorted keys: row i belongs to group keys[i]. Construction sorts the
/// keys, which costs more than a reduction, so reuse the pattern while they stay the same. It keeps
/// no reference to `keys`, and copies are cheap.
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

/// The elements that a reduction combines. Each::row and Each::column give one result for every row
/// or column, in an output that is a vector. Segments and KeyPattern group the rows, and give one
/// output row for every group, combined column by column. The output is overwritten.
using Groups = std::variant<Each, Segments, KeyPattern>;

}  // namespace kinplace
