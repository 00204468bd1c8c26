// Views of rows whose type is known only at run time. CUDA kernels use them too, so this is C++17.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {

/// The types of number, in the order of the runtime's NumberType.
enum class Number { float32, float64, int64 };

/// Rows in a GPU's memory, with strides in bytes.
struct ByteRows {
  std::byte* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 0;

  [[nodiscard]] KINPLACE_HOST_DEVICE std::byte* at(std::int64_t row, std::int64_t col) const {
    return data + (row * row_stride + col * col_stride);
  }
};

/// Copies row from_list[i] of `from` to row to_list[i] of `to`, for each i below `rows`. A null
/// list stands for i itself. The lists are in device memory.
struct RowCopy {
  ByteRows from{};
  const std::int32_t* from_list = nullptr;
  ByteRows to{};
  const std::int32_t* to_list = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t element_size = 0;
};

/// Partial results from elsewhere, in a GPU's memory, to be combined with segments. They are dense
/// rows of terms, as in Partials.
struct Arrivals {
  const double* terms = nullptr;
  const std::int32_t* offsets = nullptr;  ///< Segment s takes the rows from offsets[s].
  const std::int64_t* counts = nullptr;   ///< The count by which a mean divides each segment.
};

}  // namespace kinplace::detail
