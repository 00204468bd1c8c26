// The views through which CUDA kernels see their operands. All pointers are device addresses. This
// file, states.hpp, launches.hpp and device/ are C++17, so that older toolkits compile them.
#pragma once

#include <cstdint>

#include "kernels/exact/doubles.hpp"

namespace kinplace {
using Index = std::int64_t;  // repeated here because the public headers need C++20
}

namespace kinplace::detail::cuda {

KINPLACE_HOST_DEVICE constexpr Index divide_up(Index count, Index divisor) {
  return (count + divisor - 1) / divisor;
}

KINPLACE_HOST_DEVICE constexpr Index least(Index a, Index b) {
  return a < b ? a : b;
}

template <class T>
struct Strided {
  T* data = nullptr;
  Index row_stride = 0;
  Index col_stride = 0;

  KINPLACE_HOST_DEVICE T& operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE Strided from(Index row, Index col) const {
    return {data + (row * row_stride + col * col_stride), row_stride, col_stride};
  }

  /// Returns whether a column's elements lie closer together in memory than a row's.
  [[nodiscard]] KINPLACE_HOST_DEVICE bool is_by_columns() const { return row_stride < col_stride; }
};

/// A selection of rows: position p is row list[p] of `matrix`, or row p if there is no list.
template <class T>
struct Rows {
  Strided<const T> matrix{};
  const std::int32_t* list = nullptr;

  [[nodiscard]] KINPLACE_HOST_DEVICE const T* row(Index position) const {
    return matrix.data + (list == nullptr ? position : list[position]) * matrix.row_stride;
  }

  KINPLACE_HOST_DEVICE T operator()(Index position, Index col) const {
    return row(position)[col * matrix.col_stride];
  }

  [[nodiscard]] KINPLACE_HOST_DEVICE Rows from(Index position) const {
    return list == nullptr ? Rows{matrix.from(position, 0), nullptr}
                           : Rows{matrix, list + position};
  }
};

/// The positions [begin, end), all in `segment`. Their result goes to output row `slot`.
struct Piece {
  Index begin = 0;
  Index end = 0;
  Index slot = -1;  ///< It is negative if there is nothing to do.
  Index segment = 0;
};

/// A list of pieces, given in one of three ways: explicitly in `listed`; as the segments of
/// `offsets`, skipping those longer than `length`; or as [0, end) cut every `length` positions.
struct Pieces {
  Index count = 0;
  const Piece* listed = nullptr;
  const Index* offsets = nullptr;
  Index length = 0;
  Index end = 0;

  KINPLACE_HOST_DEVICE Piece operator[](Index i) const {
    if (listed != nullptr) {
      return listed[i];
    }
    if (offsets == nullptr) {
      return {i * length, least((i + 1) * length, end), i, 0};
    }
    const Piece segment{offsets[i] - offsets[0], offsets[i + 1] - offsets[0], i, i};
    return segment.end - segment.begin > length ? Piece{} : segment;
  }
};

/// The input of a reduction. For argmin and argmax, an element's index is labels[position], or
/// without labels first_index + position * row_step + col * col_step.
template <class T>
struct Terms {
  Rows<T> x{};
  Rows<T> y{};  ///< The second operand, which only a dot product has.
  const std::int32_t* labels = nullptr;
  Index first_index = 0;
  Index row_step = 1;
  Index col_step = 0;
};

/// The operands of c = alpha * a * b + beta * c, in device memory.
template <class T>
struct CardProduct {
  Rows<T> a{};
  Strided<const T> b{};
  Strided<T> c{};
  Index height = 0;
  Index inner = 0;
  Index width = 0;
  T alpha = 1;
  T beta = 0;
  /// The number of blocks in the products before this one in its ProductList.
  Index first_block = 0;
};

/// A segmented product, in which each segment's matrix is `factor_step` elements after the last.
template <class T>
struct Families {
  CardProduct<T> all{};
  Index factor_step = 0;

  [[nodiscard]] KINPLACE_HOST_DEVICE CardProduct<T> of(const Piece& piece) const {
    CardProduct<T> product = all;
    product.a = all.a.from(piece.begin);
    product.b.data += piece.segment * factor_step;
    product.c = all.c.from(piece.begin, 0);
    product.height = piece.end - piece.begin;
    return product;
  }
};

}  // namespace kinplace::detail::cuda
