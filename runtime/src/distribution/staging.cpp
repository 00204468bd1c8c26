#include "distribution/staging.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "distribution/card_rows.hpp"
#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"

namespace kinplace::detail {
namespace {

/// Returns the number of bytes from the field's first byte to the end of its last element.
Index extent(const AnyConstField& field) {
  return field.rows == 0 || row_bytes(field) == 0
             ? 0
             : (field.rows - 1) * field.row_stride + (field.cols - 1) * field.col_stride +
                   field.element_size;
}

Footprint footprint(const AnyConstField& field) {
  const Index size = std::max(field.element_size, Index{1});
  Footprint bytes(MatrixView<const std::byte>({}, field.data, field.rows,
                                              field.element_size == 0 ? 0 : field.cols,
                                              field.row_stride / size, field.col_stride / size));
  bytes.element_size = size;
  return bytes;
}

/// Packs contiguous rows. A nonzero `Size` lets the compiler inline memcpy; 0 means use `size`.
template <std::size_t Size>
void gather_pieces(const AnyConstField& field, std::span<const std::int32_t> rows,
                   std::byte* packed, Index size) {
  const std::byte* const data = field.data;
  const Index stride = field.row_stride;
#pragma GCC unroll 4
  for (const std::int32_t row : rows) {
    std::memcpy(packed, data + row * stride, Size == 0 ? size : Size);
    packed += Size == 0 ? size : Size;
  }
}

template <std::size_t... Words>
constexpr auto gathers_by_size(std::index_sequence<Words...> /*all*/) {
  return std::array{gather_pieces<4 * Words>...};
}

template <class To, class From>
BasicAnyField<To> moved_to(To* data, const BasicAnyField<From>& field) {
  BasicAnyField<To> moved(data, field.rows, field.element_size);
  moved.cols = field.cols;
  moved.row_stride = field.row_stride;
  moved.col_stride = field.col_stride;
  return moved;
}

}  // namespace

AnyConstField read_only(const AnyField& field) {
  return moved_to<const std::byte>(field.data, field);
}

bool is_on_device(const Device& device, const AnyConstField& field) {
  return extent(field) > 0 && device.backend().holds(field.data);
}

void require_field(std::string_view name, const AnyConstField& field, RowCounts counts,
                   const Device& device) {
  if (field.rows != counts.entities && field.rows != counts.with_ghosts) {
    throw ShapeError(
        fmt::format("{} has {} rows but must have {}{}", name, field.rows, counts.entities,
                    counts.entities == counts.with_ghosts
                        ? ""
                        : fmt::format(", or {} with those of the ghosts", counts.with_ghosts)));
  }
  if (field.element_size < 0) {
    throw ShapeError(fmt::format("{} has rows of {} bytes", name, field.element_size));
  }
  if (extent(field) > 0 && is_in_gpu_buffer(field.data) && !is_on_device(device, field)) {
    throw ShapeError(
        fmt::format("{} lies on a GPU that is not the distribution's; call set_device", name));
  }
}

void require_same_rows(const AnyConstField& in, const AnyConstField& out) {
  if (row_bytes(in) != row_bytes(out)) {
    throw ShapeError(fmt::format("a row of the input has {} bytes, but one of the result has {}",
                                 row_bytes(in), row_bytes(out)));
  }
}

void require_apart(const AnyConstField& in, const AnyConstField& out) {
  require_separate({footprint(in)}, footprint(out));
}

HostCopy::HostCopy(const Device& device, const AnyConstField& field)
    : device_(device),
      origin_(const_cast<std::byte*>(field.data)),
      copy_(is_on_device(device, field) ? extent(field) : 0),
      field_(moved_to(copy_.empty() ? origin_ : copy_.data(), field)) {
  if (!copy_.empty()) {
    device.backend().copy(copy_, {origin_, copy_.size()});
  }
}

MatrixView<double> HostCopy::doubles() const {
  constexpr Index size = sizeof(double);
  return {{},
          reinterpret_cast<double*>(field_.data),
          field_.rows,
          field_.cols,
          field_.row_stride / size,
          field_.col_stride / size};
}

void HostCopy::write_back() const {
  if (!copy_.empty()) {
    device_.backend().copy({origin_, copy_.size()}, copy_);
  }
}

void gather_on_host(const AnyConstField& field, std::span<const std::int32_t> rows,
                    std::byte* packed) {
  const Index size = row_bytes(field);
  if (is_dense(rows_of(field, 0, 1))) {
    static constexpr auto gathers = gathers_by_size(std::make_index_sequence<33>());
    const bool is_listed = size % 4 == 0 && size / 4 < std::ssize(gathers);
    gathers[is_listed ? size / 4 : 0](field, rows, packed, size);
    return;
  }
  for (const std::int32_t row : rows) {
    for (Index col = 0; col < field.cols; ++col, packed += field.element_size) {
      std::memcpy(packed, field.data + row * field.row_stride + col * field.col_stride,
                  field.element_size);
    }
  }
}

void gather_rows(const Device& device, const AnyConstField& field,
                 std::span<const std::int32_t> rows, std::byte* packed) {
  if (rows.empty() || row_bytes(field) == 0) {
    return;
  }
  ResidentKernels* const card = card_of(device, field);
  if (card == nullptr) {
    gather_on_host(field, rows, packed);
    return;
  }
  const CardArray<std::int32_t> list(*card, rows, CardMemory::scratch);
  const RowBuffer dense(card, std::ssize(rows), field);
  card->copy_rows({byte_rows(field), list.data(), byte_rows(dense.field()), nullptr, list.size(),
                   field.cols, field.element_size});
  card->download({packed, rows.size() * row_bytes(field)}, dense.field().data);
}

void unpack_rows(const Device& device, const std::byte* packed, const AnyField& field) {
  copy_field(device, {packed, field.rows, row_bytes(field)}, field);
}

void unpack_row(const std::byte* packed, const AnyField& field, Index row) {
  std::byte* const start = field.data + row * field.row_stride;
  if (field.col_stride == field.element_size) {
    std::copy_n(packed, row_bytes(field), start);
    return;
  }
  for (Index col = 0; col < field.cols; ++col) {
    std::copy_n(packed + col * field.element_size, field.element_size,
                start + col * field.col_stride);
  }
}

}  // namespace kinplace::detail
