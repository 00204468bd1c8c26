// Checks and copies the rows of fields, wherever they lie, to and from host memory.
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

/// Returns whether the field's rows follow each other with no gaps.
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

/// Views `rows` contiguous rows at `data`, which have the columns and elements of `field`.
[[nodiscard]] inline AnyField packed_like(std::byte* data, Index rows, const AnyConstField& field) {
  AnyField packed(data, rows, field.element_size);
  packed.cols = field.cols;
  packed.row_stride = row_bytes(field);
  return packed;
}

[[nodiscard]] AnyConstField read_only(const AnyField& field);

/// Returns whether the field is in the device's own memory, which the host cannot access.
[[nodiscard]] bool is_on_device(const Device& device, const AnyConstField& field);

/// The two row counts that a field may have: without the ghosts, and with them.
struct RowCounts {
  RowCounts() = default;
  RowCounts(Index entity_count, Index row_count) : entities(entity_count), with_ghosts(row_count) {}
  RowCounts(const Share& share) : entities(share.entity_count()), with_ghosts(share.row_count()) {}

  Index entities = 0;
  Index with_ghosts = 0;
};

/// Throws ShapeError unless `field` has one of `counts` rows, and is on `device` or the host.
void require_field(std::string_view name, const AnyConstField& field, RowCounts counts,
                   const Device& device);

/// Throws ShapeError unless a row of `in` has as many bytes as one of `out`.
void require_same_rows(const AnyConstField& in, const AnyConstField& out);

/// Throws ShapeError if elements of `out` share memory with each other or with `in`.
void require_apart(const AnyConstField& in, const AnyConstField& out);

/// Returns the field without its ghosts' rows. A wrong row count is left for require_field().
template <class T>
[[nodiscard]] MatrixView<T> without_ghosts(MatrixView<T> field, const Share& share) {
  return field.rows() == share.row_count() ? field.block(0, 0, share.entity_count(), field.cols())
                                           : field;
}

/// Gives the host access to a field: directly, or through a copy if it is in device memory.
class HostCopy {
 public:
  HostCopy(const Device& device, const AnyConstField& field);

  /// Returns the field in host memory. Write to it only if the original is writable.
  [[nodiscard]] const AnyField& field() const { return field_; }
  /// Returns the field in host memory as a matrix. Its elements must be doubles.
  [[nodiscard]] MatrixView<double> doubles() const;

  void write_back() const;

 private:
  Device device_;
  std::byte* origin_;
  std::vector<std::byte> copy_;
  AnyField field_;
};

/// Packs the listed rows of a field in host memory.
void gather_on_host(const AnyConstField& field, std::span<const std::int32_t> rows,
                    std::byte* packed);

/// Packs the listed rows into host memory.
void gather_rows(const Device& device, const AnyConstField& field,
                 std::span<const std::int32_t> rows, std::byte* packed);

/// Fills all rows of `field` from host memory.
void unpack_rows(const Device& device, const std::byte* packed, const AnyField& field);

/// Fills one row of a field in host memory from `packed`.
void unpack_row(const std::byte* packed, const AnyField& field, Index row);

}  // namespace kinplace::detail
