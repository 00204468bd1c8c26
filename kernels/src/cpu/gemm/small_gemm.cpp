#include "cpu/gemm/small_gemm.hpp"

#include <algorithm>
#include <utility>

#include "kernels/exact/doubles.hpp"

namespace kinplace::detail {
namespace {

template <class T>
bool same_view(const MatrixView<T>& a, const MatrixView<T>& b) {
  return a.data() == b.data() && a.rows() == b.rows() && a.cols() == b.cols() &&
         a.row_stride() == b.row_stride() && a.col_stride() == b.col_stride();
}

template <class T>
bool can_stack(const Product<T>& one, const Product<T>& other) {
  return same_view(one.b, other.b) && one.a.col_stride() == other.a.col_stride() &&
         one.c.col_stride() == other.c.col_stride() && to_bits(one.alpha) == to_bits(other.alpha) &&
         one.beta == other.beta;
}

/// Appends to `list` an address for every `step` of the first `length` elements of each row.
template <class T>
const void** list_rows(std::span<const T* const> rows, Index length, Index step,
                       const void** list) {
  for (Index col = 0; col < length; col += step) {
    for (const T* row : rows) {
      *list++ = row + col;
    }
  }
  return list;
}

}  // namespace

template <class T>
void SmallGemm<T>::add(const Product<T>& product) {
  if (filling_->count > 0 && !can_stack(filling_->first, product)) {
    advance();
  }
  const Index a_stride = product.a.cols() == 0 ? 0 : product.a.row_stride();
  for (Index row = 0; row < product.c.rows();) {
    if (filling_->count == tile_rows) {
      advance();
    }
    Tile& tile = *filling_;
    Index count = tile.count;
    if (count == 0) {
      tile.first = product;
    }
    for (const Index end = std::min(product.c.rows(), row + tile_rows - count); row < end; ++row) {
      tile.a_rows[count] = product.a.data() + row * a_stride;
      tile.c_rows[count++] = &product.c(row, 0);
    }
    tile.count = count;
  }
}

template <class T>
void SmallGemm<T>::flush() {
  advance();
  advance();
}

template <class T>
void SmallGemm<T>::advance() {
  if (waiting_->count > 0) {
    multiply(*waiting_, look_ahead(*filling_, *waiting_));
  }
  std::swap(filling_, waiting_);
  filling_->count = 0;
}

template <class T>
Lookahead SmallGemm<T>::look_ahead(const Tile& next, const Tile& current) {
  const auto& [a, b, c, alpha, beta] = next.first;
  const bool is_dense = b.row_stride() == b.cols() || b.col_stride() == b.rows();
  const bool with_factor = is_dense && b.data() != current.first.b.data();
  // The operands of a small call are likely in the cache, where fetching them only costs time.
  constexpr Index likely_cached = (1 << 20) / sizeof(T);
  elements_seen_ += next.count * (a.cols() + c.cols()) + (with_factor ? b.rows() * b.cols() : 0);
  if (next.count == 0 || elements_seen_ < likely_cached) {
    return {};
  }
  const Index lines = with_factor ? 4 : 2;  // so that the list lasts about as long as the product
  const Index step = lines * line_bytes / sizeof(T);
  const auto length = [&](auto view) {
    return view.col_stride() == 1 ? std::min(view.cols(), most_row_entries * step) : 0;
  };
  const void** end = list_.data();
  for (Index i = 0; with_factor && i < std::min(b.rows() * b.cols(), most_factor_entries * step);
       i += step) {
    *end++ = b.data() + i;
  }
  end = list_rows<T>(std::span(next.a_rows).first(next.count), length(a), step, end);
  end = list_rows<T>(std::span(next.c_rows).first(next.count), length(c), step, end);
  return {list_.data(), end, lines};
}

template <class T>
void SmallGemm<T>::multiply(Tile& tile, Lookahead ahead) {
  const auto& [a, b, c, alpha, beta] = tile.first;
  if (!same_view(prepared_, b)) {
    factor_.prepare(simd_, b, c.rows(), ahead);
    prepared_ = b;
  }
  for (Index row = 0; row < tile.count && a.col_stride() != 1 && a.cols() > 1; ++row) {
    T* copy = copies_.reserve(tile_rows * a.cols()) + row * a.cols();
    simd_.copy({{}, tile.a_rows[row], 1, a.cols(), 0, a.col_stride()}, copy, 0);
    tile.a_rows[row] = copy;
  }
  const auto rows = std::span(tile.a_rows).first(tile.count);
  const Index width = whole_vectors(simd_, c.cols());
  if (alpha == 1 && beta == 0 && c.col_stride() == 1 && width == c.cols()) {
    factor_.multiply(simd_, rows, tile.c_rows.data(), true, ahead);
  } else {
    std::array<T*, tile_rows> chains;
    for (Index row = 0; row < tile.count; ++row) {
      chains[row] = chains_.reserve(tile_rows * width) + row * width;
    }
    factor_.multiply(simd_, rows, chains.data(), false, ahead);
    for (Index row = 0; row < tile.count; ++row) {
      simd_.finish(chains[row], 0, {{}, tile.c_rows[row], 1, c.cols(), 0, c.col_stride()}, alpha,
                   beta);
    }
  }
  ahead.finish();
}

template class SmallGemm<float>;
template class SmallGemm<double>;

}  // namespace kinplace::detail
