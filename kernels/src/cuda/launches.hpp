// The arguments of each CUDA kernel, one struct for each. `resident` is the number of its blocks
// that should fit on a multiprocessor at once, which limits its registers.
#pragma once

#include <cstdint>
#include <variant>

#include "cuda/list_launches.hpp"
#include "cuda/resident_launches.hpp"
#include "cuda/states.hpp"
#include "cuda/views.hpp"

namespace kinplace::detail::cuda {

/// Every kernel runs blocks of this many threads, and strides over its work with any grid.
inline constexpr int block_size = 256;
inline constexpr int warp_size = 32;

using Word = unsigned long long;  // the type that atomicAdd takes

/// The outputs of a reduction kernel, indexed by slot (output row) and column. Nulls are skipped.
template <class State>
struct Sink {
  Index width = 0;
  State* states = nullptr;  ///< The unrounded accumulators, in row-major order.
  Strided<typename State::Value> values{};
  Strided<Index> indices{};
  /// A count, then slot * width + col for each of `values` that round() could not determine.
  Word* uncertain = nullptr;
};

/// Reduces each piece of `terms` column by column, or merges rows of `states` if that is set.
template <class State>
struct Combine {
  static constexpr int resident = 3;
  State start{};
  Terms<typename State::Value> terms{};
  const State* states = nullptr;
  Pieces pieces{};
  /// A team of `lanes` x `cols` threads reduces a piece, `lanes` rows by `cols` columns at a time.
  /// Both are powers of two, and their product is at most `block_size`.
  int lanes = 1;
  int cols = 1;
  Sink<State> sink{};
};

/// Sums a contiguous array with aligned loads of `pack_bytes`, into one accumulator for each block.
/// The aligned part starts `head` elements into both `x` and `y`.
template <class State>
struct SumArray {
  static constexpr int resident = 4;
  static constexpr int pack_bytes = 16;
  const typename State::Value* x = nullptr;
  const typename State::Value* y = nullptr;
  Index count = 0;
  Index head = 0;
  State* states = nullptr;
};

/// The terms of one exact sum: `cols` columns of a piece from `col`, shared by `strands` threads.
struct Cell {
  Piece piece{};
  Index col = 0;
  Index cols = 1;
  Index first_block = 0;  ///< The total of `strands` over the earlier cells in the list.
  Index strands = 0;
};

/// Adds each cell's terms to that cell's long accumulator in `sums`.
template <class State>
struct AddStrands {
  static constexpr int resident = 2;
  Terms<typename State::Value> terms{};
  const Cell* cells = nullptr;
  Index cell_count = 0;
  Index strand_count = 0;
  typename State::Exact* sums = nullptr;
};

template <class State>
struct RoundLongSums {
  static constexpr int resident = 1;
  const typename State::Exact* sums = nullptr;
  const Cell* cells = nullptr;
  Index cell_count = 0;
  Strided<typename State::Value> values{};
};

/// Divides each piece's sums by its count if `means` is set, or else sets empty sums to +0.
template <class T>
struct FinishSums {
  static constexpr int resident = 4;
  Pieces pieces{};
  Strided<T> sums{};
  Index width = 0;
  Index values_per_position = 1;
  bool means = false;
};

/// A list of products whose results are cut into blocks of Rows x Cols elements.
template <class T, int Rows, int Cols>
struct ProductList {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  const CardProduct<T>* products = nullptr;
  Index count = 0;
  Index block_count = 0;
};

/// Products cut into strips, one for each warp. This suits few rows or few columns.
template <class T>
using Strips = ProductList<T, 8, warp_size>;

/// Products cut into tiles, one for each thread block. Inner sizes and their strides fit an int.
template <class T>
using Tiles = ProductList<T, 128, 128>;

template <class T>
struct MultiplyStrips {
  static constexpr int resident = 2;
  Strips<T> list{};
};

/// Multiplies each piece's rows by its segment's matrix, with a warp for every 32 columns.
struct MultiplyFamilies {
  static constexpr int resident = 2;
  Families<double> families{};
  Pieces pieces{};
};

/// Multiplies each piece's rows by its segment's matrix, and reduces the products in registers.
template <class State>
struct CombineProducts {
  static constexpr int resident = 2;
  State start{};
  Families<double> families{};
  Pieces pieces{};
  Sink<State> sink{};
};

template <class T>
struct MultiplyTiles {
  static constexpr int resident = sizeof(T) == sizeof(float) ? 2 : 1;
  Tiles<T> list{};
};

struct MultiplyTensorTiles {
  static constexpr int resident = 1;
  Tiles<double> list{};
};

/// Makes the NaNs in the products' results canonical.
template <class T>
struct UnifyNans {
  static constexpr int resident = 4;
  Strips<T> list{};
};

/// Copies row p of `from` to row to_list[p] of `to`, or to row p if there is no list.
struct CopyRows {
  static constexpr int resident = 4;
  Rows<double> from{};
  Strided<double> to{};
  const std::int32_t* to_list = nullptr;
  Index height = 0;
  Index width = 0;
};

/// The columns [first, end) of an LU panel, which are eliminated one by one.
struct PanelLeaf {
  static constexpr int widest = 16;
  Strided<double> panel{};
  Index first = 0;
  Index end = 0;
};

/// A candidate pivot row and its magnitude. It has no initialisers, which shared memory forbids.
struct Bid {
  std::int64_t weight;
  std::int32_t row;
  std::int32_t block;
};

KINPLACE_HOST_DEVICE inline Bid no_bid() {
  return {-1, 0, 0};
}

KINPLACE_HOST_DEVICE inline Bid better(Bid a, Bid b) {
  return b.weight > a.weight || (b.weight == a.weight && b.row < a.row) ? b : a;
}

/// A thread block's best pivot row. Its values in the leaf's columns are copied, so that all blocks
/// can read them while one block swaps the row.
struct Candidate {
  Bid bid;
  double values[PanelLeaf::widest];
};

/// Writes each block's best pivot for `col`, among the rows [top, bottom), to `offers`.
struct FindPivot {
  static constexpr int resident = 2;
  PanelLeaf leaf{};
  Index col = 0;
  Index top = 0;
  Index bottom = 0;
  Candidate* offers = nullptr;
};

/// Swaps the best row in `offered`, which a grid of the same size wrote, into row `col`, and
/// eliminates below it within the leaf. Then it writes candidates for the next column to `offers`.
struct EliminateColumn {
  static constexpr int resident = 2;
  PanelLeaf leaf{};
  Index col = 0;
  Index height = 0;  ///< The height of the whole panel.
  Index width = 0;
  const Candidate* offered = nullptr;
  Candidate* offers = nullptr;
  std::int32_t* pivots = nullptr;
};

/// Does the work of FindPivot and of EliminateColumn for all columns of a leaf. Its blocks wait for
/// each other after each column, so they must all be resident. `offers` has two for each block.
struct FactorLeaf {
  static constexpr int resident = 1;
  PanelLeaf leaf{};
  Index height = 0;
  Index width = 0;
  Candidate* offers = nullptr;
  std::int32_t* pivots = nullptr;
};

template <class... Sums>
using LaunchWithSums =
    std::variant<Combine<Sums>..., SumArray<Sums>..., AddStrands<Sums>..., RoundLongSums<Sums>...,
                 Combine<IntegerSum<false>>, Combine<IntegerSum<true>>, Combine<Best<float>>,
                 Combine<Best<double>>, Combine<Best<std::int64_t>>, FinishSums<float>,
                 FinishSums<double>, MultiplyStrips<float>, MultiplyStrips<double>,
                 MultiplyFamilies, CombineProducts<BoundedSum<double, false>>,
                 CombineProducts<Best<double>>, MultiplyTiles<float>, MultiplyTiles<double>,
                 MultiplyTensorTiles, UnifyNans<float>, UnifyNans<double>, CopyRows, FindPivot,
                 EliminateColumn, FactorLeaf,
                 // The kernels behind ResidentKernels.
                 MoveRows, MoveRuns, ReduceRows<SumTally>, ReduceRows<KeyTally>, AddLongRows,
                 SettleRows, FindBounds, EncodeRows, CombineRanges, DecodeRows,
                 // The kernels behind ListKernels.
                 CombineLists, PlaceFurtherRows, MultiplySparse, UpdateElements>;

using Launch = LaunchWithSums<BoundedSum<float, false>, BoundedSum<float, true>,
                              BoundedSum<double, false>, BoundedSum<double, true>>;

}  // namespace kinplace::detail::cuda
