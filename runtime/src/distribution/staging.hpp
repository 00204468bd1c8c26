// Checks and copies the rows of fields, wherever they lie. MPI only ever sees host memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <kinplace/runtime/field.hpp>

#include "distribution/share.hpp"

namespace kinplace::detail {

template <class Byte>
[[nodiscard]] Index row_bytes(const BasicAnyField<Byte>& field) {
  return field.cols * field.element_size;
}

/// Whether its rows follow each other with no gaps.
template <class Byte>
[[nodiscard]] bool is_dense(const BasicAnyField<Byte>& field) {
  return (field.cols <= 1 || field.col_stride == field.element_size) &&
         (field.rows <= 1 || field.row_stride == row_bytes(field));
}

template <class Byte>
[[nodiscard]] BasicAnyField<Byte> rows_of(BasicAnyField<Byte> field, Index first, Index count) {
  field.data += count == 0 ? 0 : first * field.row_stride;
  field.rows = count;
  return field;
}

[[nodiscard]] AnyConstField read_only(const AnyField& field);

/// Whether it lies in the device's own memory, which the host cannot touch.
[[nodiscard]] bool is_on_device(const Device& device, const AnyConstField& field);

/// How many rows a field may have.
struct RowCounts {
  RowCounts() = default;
  RowCounts(Index entity_count, Index row_count) : entities(entity_count), with_ghosts(row_count) {}
  RowCounts(const Share& share) : entities(share.entity_count()), with_ghosts(share.row_count()) {}

  Index entities = 0;
  Index with_ghosts = 0;
};

/// Throws ShapeError unless `field` has one of those counts, and `device` or the host can reach it.
void require_field(std::string_view name, const AnyConstField& field, RowCounts counts,
                   const Device& device);

/// Throws ShapeError unless a row of `in` has as many bytes as one of `out`.
void require_same_rows(const AnyConstField& in, const AnyConstField& out);

/// Throws ShapeError if elements of `out` share memory with each other or with `in`.
void require_apart(const AnyConstField& in, const AnyConstField& out);

/// The rows of the entities, where require_field() will pass.
template <class T>
[[nodiscard]] MatrixView<T> without_ghosts(MatrixView<T> field, const Share& share) {
  return field.rows() == share.row_count() ? field.block(0, 0, share.entity_count(), field.cols())
                                           : field;
}

/// A field as the host can reach it: itself, or a copy if it lies in the device's own memory.
class HostCopy {
 public:
  HostCopy(const Device& device, const AnyConstField& field);

  /// To be written only if the field may be.
  [[nodiscard]] const AnyField& field() const { return field_; }
  /// The same, for one of doubles.
  [[nodiscard]] MatrixView<double> doubles() const;

  void write_back() const;

 private:
  Device device_;
  std::byte* origin_;
  std::vector<std::byte> copy_;
  AnyField field_;
};

/// Packs the listed rows into host memory.
void gather_rows(const Device& device, const AnyConstField& field,
                 std::span<const std::int32_t> rows, std::byte* packed);

/// Fills all rows of `field` from host memory.
void unpack_rows(const Device& device, const std::byte* packed, const AnyField& field);

/// The same for one row of a field on the host.
void unpack_row(const std::byte* packed, const AnyField& field, Index row);

}  // namespace kinplace::detail
