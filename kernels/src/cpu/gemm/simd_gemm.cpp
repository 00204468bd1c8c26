// Highway compiles this file once for each instruction set. Vectors run across the columns of the
// product, so every element is its own chain over k and the vector width cannot change its bits.
#include "cpu/gemm/simd_gemm.hpp"

#include <algorithm>
#include <atomic>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/gemm/simd_gemm.cpp"
#include <hwy/foreach_target.h>
// Highway requires the headers below to come after foreach_target.h.
#include "cpu/gemm/simd_moves.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

// Blocks are sized to fill the registers: 16 with AVX2, 32 with AVX-512 and NEON. Without a
// hardware FMA each multiply-add is a function call, so blocking gains nothing.
constexpr bool many_registers = lanes_of<double> == 8 || HWY_ARCH_ARM_A64 != 0;
constexpr int tile_rows = HWY_NATIVE_FMA == 0 ? 1 : (many_registers ? 6 : 3);
constexpr int tile_vectors = 4;
constexpr int strip_rows = HWY_NATIVE_FMA == 0 ? 1 : (many_registers ? 8 : 4);
constexpr int strip_vectors = 3;

/// The running sums of a block of the product, held in registers.
template <class T, int Rows, int Vectors>
class Chains {
 public:
  static constexpr Index lanes = lanes_of<T>;

  /// Starts at +0, or with `resume` loads the sums. `row(r)` is the address of the block's row r.
  template <class Row>
  HWY_INLINE Chains(bool resume, const Row& row) {
#pragma GCC unroll 24
    for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
      chains_[i / Vectors][i % Vectors] =
          resume ? hn::LoadU(Tag{}, row(i / Vectors) + i % Vectors * lanes) : hn::Zero(Tag{});
    }
  }

  /// Adds the terms of one k: `left(r)` is a(r, k), and `right` points to row k of b.
  template <class Left>
  HWY_INLINE void extend(const Left& left, const T* right) {
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) {
      const auto factor = hn::LoadU(Tag{}, right + v * lanes);
#pragma GCC unroll 8
      for (Index r = 0; r < Rows; ++r) {
        chains_[r][v] = fused_multiply_add(hn::Set(Tag{}, left(r)), factor, chains_[r][v]);
      }
    }
  }

  /// Does what extend() does, but keeps only one element of a in a register at a time.
  template <class Left>
  HWY_INLINE void extend_by_rows(const Left& left, const T* right) {
    hn::Vec<Tag> factors[Vectors];
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) {
      factors[v] = hn::LoadU(Tag{}, right + v * lanes);
    }
#pragma GCC unroll 24
    for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
      auto& chain = chains_[i / Vectors][i % Vectors];
      const auto element = hn::Set(Tag{}, left(i / Vectors));
      chain = fused_multiply_add(element, factors[i % Vectors], chain);
#if HWY_ARCH_X86 && HWY_NATIVE_FMA
      if (i % Vectors == Vectors - 1) {
        // Without this, g++ moves the sum into the element's register and then spills.
        asm volatile("" : : "v"(element.raw), "v"(chain.raw));
      }
#endif
    }
  }

  HWY_INLINE void make_nans_canonical() {
#pragma GCC unroll 24
    for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
      chains_[i / Vectors][i % Vectors] = with_one_nan(chains_[i / Vectors][i % Vectors]);
    }
  }

  template <class Row>
  HWY_INLINE void store(const Row& row) const {
    // Without this fence, g++ keeps the addresses of the first loads on the stack for reuse here.
    std::atomic_signal_fence(std::memory_order_seq_cst);
#pragma GCC unroll 8
    for (Index r = 0; r < Rows; ++r) {
      T* out = row(r);
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) {
        hn::StoreU(chains_[r][v], Tag{}, out + v * lanes);
      }
    }
  }

 private:
  using Tag = hn::ScalableTag<T>;
  hn::Vec<Tag> chains_[Rows][Vectors];
};

/// One panel's part of a TileProduct, for k in [k_begin, k_end).
template <class T>
struct PanelProduct {
  const T* panel;
  Index panel_stride;
  Index k_begin;
  Index k_end;
  Index col;
  bool is_result;
  Lookahead& ahead;
};

template <int Rows, int Vectors, class T>
HWY_NOINLINE void multiply_block(const PanelProduct<T>& part, const T* const* rows, T* const* out) {
  const auto out_row = [&](Index r) HWY_ATTR { return out[r] + part.col; };
  Chains<T, Rows, Vectors> chains(part.k_begin > 0, out_row);
  const T* b = part.panel + part.k_begin * part.panel_stride;
  Lookahead ahead = part.ahead;  // a local copy stays in registers
  Index k = part.k_begin;
  const auto left = [&](Index r) HWY_ATTR { return rows[r][k]; };
  const Index stride = part.panel_stride;
#pragma GCC unroll 1
  for (const Index end = std::min(part.k_end, k + (ahead.end - ahead.next)); k < end;
       ++k, b += stride) {
    ahead.fetch_next();
    chains.extend(left, b);
  }
#pragma GCC unroll 1
  for (; k < part.k_end; ++k, b += stride) {
    chains.extend(left, b);
  }
  part.ahead.next = ahead.next;
  if (part.is_result) {
    chains.make_nans_canonical();
  }
  chains.store(out_row);
}

/// Multiplies blocks of `Rows` rows, and leaves the rest to the next smaller block size. It avoids
/// leaving one or two rows, which have too few independent sums to hide the FMA latency.
template <int Rows, int Vectors, class T>
HWY_INLINE void multiply_rows(const PanelProduct<T>& part, std::span<const T* const> rows,
                              T* const* out) {
  constexpr std::size_t enough = Rows + std::min(Rows - 1, 3);
  for (; rows.size() == Rows || rows.size() >= enough; rows = rows.subspan(Rows)) {
    multiply_block<Rows, Vectors>(part, rows.data(), out);
    out += Rows;
  }
  if constexpr (Rows > 1) {
    multiply_rows<Rows - 1, Vectors>(part, rows, out);
  }
}

template <int Vectors, class T>
HWY_INLINE void multiply_panel(const PanelProduct<T>& part, Index vectors,
                               std::span<const T* const> rows, T* const* out) {
  if (vectors == Vectors) {
    multiply_rows<tile_rows, Vectors>(part, rows, out);
  } else if constexpr (Vectors > 1) {
    multiply_panel<Vectors - 1>(part, vectors, rows, out);
  }
}

template <class T>
void multiply_tile(const TileProduct<T>& product, Lookahead& ahead) {
  constexpr Index panel_cols = tile_vectors * lanes_of<T>;
  // This depth keeps a panel's block in L1 while all rows of the tile are multiplied by it.
  constexpr Index block_depth = 16384 / sizeof(T) / panel_cols;
  const bool packed = product.factor_stride == 0;
  Index k = 0;
  do {  // once even for a depth of 0, which gives zeros
    const Index k_end = std::min(k + block_depth, product.depth);
    for (Index col = 0; col < product.width; col += panel_cols) {
      const Index cols = std::min(panel_cols, product.width - col);
      const T* panel = product.factor + (packed || k_end == 0 ? col * product.depth : col);
      const Index stride = packed ? cols : product.factor_stride;
      const PanelProduct<T> part{panel, stride, k, k_end, col, product.is_result, ahead};
      multiply_panel<tile_vectors>(part, cols / lanes_of<T>, product.rows, product.out);
    }
    k = k_end;
  } while (k < product.depth);
}

/// One panel's part of a StripProduct, and the addresses to prefetch during it.
template <class T>
struct StripBlock {
  const T* rows;
  Index row_stride;
  const T* panel;
  Index depth;
  bool resume;
  T* out;
  Index out_stride;
  const T* next_out;
  Index next_stride;  ///< The row stride of `next_out`.
  const T* next_rows;
};

/// Prefetches a packed panel, which is read from L2 faster than the hardware prefetches it. Each
/// cache line is requested once: `row` is row `step` of a run of rows that fills whole lines.
template <Index Width, class T>
HWY_INLINE void prefetch_panel(const T* row, Index step) {
  constexpr Index line = line_bytes / sizeof(T);
  constexpr Index distance = 1024 / sizeof(T);
#pragma GCC unroll 4
  for (Index col = round_up(step * Width, line) - step * Width; col < Width; col += line) {
    __builtin_prefetch(row + col + distance);
  }
}

template <int Vectors, class T>
HWY_NOINLINE void multiply_strip_block(const StripBlock<T>& block) {
  constexpr Index width = Vectors * lanes_of<T>;
  constexpr Index line = line_bytes / sizeof(T);
  constexpr Index unrolled = 4;
  const auto out_row = [&](Index r) HWY_ATTR { return block.out + r * block.out_stride; };
  Chains<T, strip_rows, Vectors> chains(block.resume, out_row);
  const T* a = block.rows;
  const T* b = block.panel;
  const Index stride = block.row_stride;
  const auto left = [&](Index r) HWY_ATTR { return a[r * stride]; };
#pragma GCC unroll 1
  for (Index r = 0; r < strip_rows; ++r) {
    const T* later = block.next_rows + r * stride;
    const T* row = block.next_out + r * block.next_stride;
#pragma GCC unroll 4
    for (Index col = 0; col < width + line; col += line) {
      __builtin_prefetch(row + std::min(col, width - 1), 0, 2);
    }
#pragma GCC unroll 1
    for (Index steps = (block.depth / unrolled + r) / strip_rows; steps > 0; --steps) {
      __builtin_prefetch(later, 0, 2);
      later += line;
#pragma GCC unroll 4
      for (Index i = 0; i < unrolled; ++i, ++a, b += width) {
        prefetch_panel<width>(b, i);
        chains.extend_by_rows(left, b);
      }
    }
  }
#pragma GCC unroll 1
  for (; a < block.rows + block.depth; ++a, b += width) {
    chains.extend_by_rows(left, b);
  }
  chains.store(out_row);
}

/// Multiplies a partial block at the edge of the result, by way of a full-size temporary block.
template <int Vectors, class T>
HWY_INLINE void multiply_edge(StripBlock<T> block, MatrixView<T> chains) {
  constexpr Index width = Vectors * lanes_of<T>;
  if constexpr (Vectors > 1) {
    if (chains.cols() <= width - lanes_of<T>) {
      return multiply_edge<Vectors - 1>(block, chains);
    }
  }
  T whole[strip_rows * width] = {};
  if (block.resume) {
    copy<T>(chains, whole, width);
  }
  block.out = whole;
  block.out_stride = width;
  multiply_strip_block<Vectors>(block);
  copy<T>({{}, whole, chains.rows(), chains.cols(), width, 1}, chains.data(), chains.row_stride());
}

template <class T>
void multiply_strip(const StripProduct<T>& product) {
  constexpr Index panel_cols = strip_vectors * lanes_of<T>;
  const MatrixView<T> chains = product.chains;
  const Index stride = chains.row_stride();
  const Index fetched_by_block = product.depth / strip_rows / 4 * (line_bytes / sizeof(T));
  for (Index col = 0, fetched = 0; col < chains.cols(); col += panel_cols) {
    const Index cols = std::min(panel_cols, chains.cols() - col);
    T* out = chains.data() + col;
    const T* next_out =
        col + cols < chains.cols() ? out + cols : chains.data() + strip_rows * stride;
    const T* next_rows =
        product.rows + (fetched <= product.depth ? strip_rows * product.row_stride + fetched : 0);
    const StripBlock<T> block{
        product.rows,  product.row_stride, product.factor + col * product.depth,
        product.depth, product.resume,     out,
        stride,        next_out,           stride,
        next_rows};
    if (cols == panel_cols && chains.rows() == strip_rows) {
      multiply_strip_block<strip_vectors>(block);
    } else {
      multiply_edge<strip_vectors>(block, {{}, out, chains.rows(), cols, stride, 1});
    }
    fetched += fetched_by_block;
  }
}

template <class T>
SimdGemm<T> gemm_of() {
  const char* name = lanes_of<double> == 8 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
  return {.name = HWY_NATIVE_FMA != 0 ? name : "portable",
          .lanes = lanes_of<T>,
          .tile_cols = tile_vectors * lanes_of<T>,
          .strip_rows = strip_rows,
          .strip_cols = strip_vectors * lanes_of<T>,
          .pack = pack<T>,
          .copy = copy<T>,
          .multiply_tile = multiply_tile<T>,
          .multiply_strip = multiply_strip<T>,
          .finish = finish<T>};
}

}  // namespace

SimdGemms target_gemms() {
  return {gemm_of<float>(), gemm_of<double>()};
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(target_gemms);

SimdGemms simd_gemms() {
  return HWY_DYNAMIC_DISPATCH(target_gemms)();
}

}  // namespace kinplace::detail
#endif
