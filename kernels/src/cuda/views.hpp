// How kernels see their operands. All pointers are addresses on the card. This file, states.hpp,
// launches.hpp and those under device/ are C++17, which older toolkits can compile.
#pragma once

#include <cstdint>

#include "kernels/exact/doubles.hpp"

namespace kinplace {
using Index = std::int64_t;  // as in the public headers, which need C++20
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

  /// Whether a column's elements lie closer together than a row's.
  [[nodiscard]] KINPLACE_HOST_DEVICE bool is_by_columns() const { return row_stride < col_stride; }
};

/// A row of `matrix` for each position: the one that `list` names, or without a list its own.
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

/// The positions from `begin` up to `end`, all in `segment`. Their result goes to row `slot`.
struct Piece {
  Index begin = 0;
  Index end = 0;
  Index slot = -1;  ///< Negative where there is nothing to do.
  Index segment = 0;
};

/// Pieces in one of three forms: `listed`; the segments of `offsets`, counted from the first,
/// without those longer than `length`; or else one segment up to `end`, cut at every `length`.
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

/// What a reduction takes in. An element's index is its position's label, or without labels
/// first_index + position * row_step + col * col_step.
template <class T>
struct Terms {
  Rows<T> x{};
  Rows<T> y{};  ///< Only for products.
  const std::int32_t* labels = nullptr;
  Index first_index = 0;
  Index row_step = 1;
  Index col_step = 0;
};

/// c = alpha * a * b + beta * c.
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
  /// In a list: the count of the blocks into which the products before it are cut.
  Index first_block = 0;
};

/// A product in which each segment's factor lies `factor_step` elements after the one before.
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
