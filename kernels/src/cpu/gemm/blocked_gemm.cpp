#include "cpu/gemm/blocked_gemm.hpp"

#include <algorithm>

#include <unistd.h>

namespace kinplace::detail {
namespace {

/// The largest block of k.
constexpr Index strip_depth = 400;
/// The stride between copied rows. The padding puts them in different cache sets.
constexpr Index strip_stride = strip_depth + 32;
// Products are split into parts of at most this size, which bounds the scratch space.
constexpr Index part_rows = 2048;
constexpr Index part_cols = 2048;

/// Returns the L2 size. Packed columns get just over half, as rows and sums pass through it too.
Index second_level_bytes() {
  constexpr Index least = 256 << 10;
  constexpr Index most = 2 << 20;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const Index bytes = std::clamp<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), least, most);
  return bytes;
#else
  return std::min(least, most);
#endif
}

/// Divides `size` into `count` nearly equal ranges that start at multiples of `unit`.
struct Division {
  Index size;
  Index unit;
  Index count;

  [[nodiscard]] Index start(Index i) const {
    return std::min(size, divide_up(size, unit) * i / count * unit);
  }
  [[nodiscard]] Index length(Index i) const { return start(i + 1) - start(i); }
};

template <class T>
bool holds_chains(const Product<T>& product) {
  return product.beta == 0 && product.c.col_stride() == 1;
}

}  // namespace

template <class T>
BlockedGemm<T>::BlockedGemm(const SimdGemm<T>& simd, const Workers& workers)
    : simd_(simd),
      workers_(workers),
      block_panels_(second_level_bytes() * 9 / 16 /
                    (strip_depth * simd.strip_cols * Index{sizeof(T)})),
      factors_(workers.count()) {}

template <class T>
void BlockedGemm<T>::multiply(const Product<T>& product) {
  const auto& [a, b, c, alpha, beta] = product;
  const Division rows{c.rows(), simd_.strip_rows, divide_up(c.rows(), part_rows)};
  const Division cols{c.cols(), simd_.strip_cols,
                      holds_chains(product) ? 1 : divide_up(c.cols(), part_cols)};
  for (Index i = 0; i < rows.count; ++i) {
    for (Index j = 0; j < cols.count; ++j) {
      multiply_part({a.block(rows.start(i), 0, rows.length(i), a.cols()),
                     b.block(0, cols.start(j), b.rows(), cols.length(j)),
                     c.block(rows.start(i), cols.start(j), rows.length(i), cols.length(j)), alpha,
                     beta});
    }
  }
}

template <class T>
void BlockedGemm<T>::multiply_part(const Product<T>& part) {
  const auto& [a, b, c, alpha, beta] = part;
  MatrixView<T> chains = c;
  if (!holds_chains(part)) {
    const Index stride = whole_vectors(simd_, c.cols());
    chains = {{}, chains_.reserve(c.rows() * stride), c.rows(), c.cols(), stride, 1};
  }
  const Division depths{a.cols(), 4, divide_up(a.cols(), strip_depth)};
  for (Index i = 0; i < depths.count; ++i) {
    const Step step{{readable_rows(a.block(0, depths.start(i), a.rows(), depths.length(i))),
                     b.block(depths.start(i), 0, depths.length(i), b.cols()), c, alpha, beta},
                    chains,
                    i == 0,
                    i + 1 == depths.count};
    multiply_step(step);
  }
}

template <class T>
MatrixView<const T> BlockedGemm<T>::readable_rows(MatrixView<const T> a) {
  if (const Index left_over = a.rows() % simd_.strip_rows; left_over > 0) {
    T* strip = last_strip_.reserve(simd_.strip_rows * strip_stride);
    std::fill_n(strip, simd_.strip_rows * strip_stride, 0);
    simd_.copy(a.block(a.rows() - left_over, 0, left_over, a.cols()), strip, strip_stride);
  }
  constexpr Index same_set_bytes = 4096;  // rows that far apart evict each other
  if (a.col_stride() == 1 && a.row_stride() * sizeof(T) % same_set_bytes != 0) {
    return a;
  }
  constexpr Index band = 64;
  T* rows = rows_.reserve(a.rows() * strip_stride);
  workers_.share(divide_up(a.rows(), band), [&](int /*thread*/, WorkQueue& queue) {
    while (const auto item = queue.take()) {
      const Index top = *item * band;
      simd_.copy(a.block(top, 0, std::min(band, a.rows() - top), a.cols()),
                 rows + top * strip_stride, strip_stride);
    }
  });
  return {{}, rows, a.rows(), a.cols(), strip_stride, 1};
}

template <class T>
void BlockedGemm<T>::multiply_step(const Step& step) {
  const auto& [a, b, c, alpha, beta] = step.part;
  const Index threads = workers_.count();
  const Index panels = divide_up(c.cols(), simd_.strip_cols);
  const Index blocks = divide_up(panels, block_panels_);
  // Dividing the rows too makes threads pack the same columns, so it is only for narrow products.
  const Division cols{c.cols(), simd_.strip_cols,
                      blocks < threads ? blocks : std::min(round_up(blocks, threads), panels)};
  const Division rows{
      c.rows(), simd_.strip_rows,
      std::min(divide_up(threads, cols.count), divide_up(c.rows(), simd_.strip_rows))};
  workers_.share(rows.count * cols.count, [&](int thread, WorkQueue& queue) {
    while (const auto item = queue.take()) {
      const Index top = rows.start(*item / cols.count);
      const Index height = rows.length(*item / cols.count);
      const Index left = cols.start(*item % cols.count);
      const Index width = cols.length(*item % cols.count);
      const Product<T> part{a.block(top, 0, height, a.cols()), b.block(0, left, b.rows(), width),
                            c.block(top, left, height, width), alpha, beta};
      multiply_columns(
          {part, step.chains.block(top, left, height, width), step.is_first, step.is_last},
          factors_[thread]);
    }
  });
}

template <class T>
void BlockedGemm<T>::multiply_columns(const Step& step, Buffer<T>& packed) const {
  const auto& [a, b, c, alpha, beta] = step.part;
  Lookahead none;
  simd_.pack(b, simd_.strip_cols, packed.reserve(b.rows() * whole_vectors(simd_, b.cols())), none);
  for (Index top = 0; top < c.rows(); top += simd_.strip_rows) {
    const Index height = std::min(simd_.strip_rows, c.rows() - top);
    const MatrixView<T> chains = step.chains.block(top, 0, height, c.cols());
    const bool is_full = height == simd_.strip_rows;
    simd_.multiply_strip({is_full ? &a(top, 0) : last_strip_.data(),
                          is_full ? a.row_stride() : strip_stride, packed.data(), b.rows(), chains,
                          !step.is_first});
    if (step.is_last) {
      simd_.finish(chains.data(), chains.row_stride(), c.block(top, 0, height, c.cols()), alpha,
                   beta);
    }
  }
}

template class BlockedGemm<float>;
template class BlockedGemm<double>;

}  // namespace kinplace::detail
