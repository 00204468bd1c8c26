// What the host tells each kernel. `resident` is how many of its blocks should share a
// multiprocessor, which limits its registers.
#pragma once

#include <cstdint>
#include <variant>

#include "cuda/states.hpp"
#include "cuda/views.hpp"

namespace kinplace::detail::cuda {

/// Every kernel runs blocks of this many threads, and strides over its work with any grid.
inline constexpr int block_size = 256;
inline constexpr int warp_size = 32;

using Word = unsigned long long;  // the type that atomicAdd takes

/// Where the result of each slot and column goes. What is null is not written.
template <class State>
struct Sink {
  Index width = 0;
  State* states = nullptr;  ///< Dense, slot after slot.
  Strided<typename State::Value> values{};
  Strided<Index> indices{};
  /// With `values`: a count, and then slot * width + col of each that round() could not give.
  Word* uncertain = nullptr;
};

/// Combines each piece of `terms`, or else of the dense rows of `states`, column by column.
template <class State>
struct Combine {
  static constexpr int resident = 3;
  State start{};
  Terms<typename State::Value> terms{};
  const State* states = nullptr;
  Pieces pieces{};
  /// A piece is taken `lanes` rows by `cols` columns at a time. Both are powers of two, and their
  /// product is at most `block_size`.
  int lanes = 1;
  int cols = 1;
  Sink<State> sink{};
};

/// Adds up a contiguous array in loads of `pack_bytes`, and leaves a state for each block. The
/// packs start `head` elements into `x`, and into `y`.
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

/// `cols` columns from `col` of a piece, whose elements are shared among `strands` threads.
struct Cell {
  Piece piece{};
  Index col = 0;
  Index cols = 1;
  Index first_block = 0;  ///< In a list: the count of the strands before its own.
  Index strands = 0;
};

/// Adds each cell's terms to its long sum.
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

/// Turns each piece's row of sums into means, or else only its sums of no values into +0.
template <class T>
struct FinishSums {
  static constexpr int resident = 4;
  Pieces pieces{};
  Strided<T> sums{};
  Index width = 0;
  Index values_per_position = 1;
  bool means = false;
};

/// Products whose results are cut into blocks of Rows x Cols.
template <class T, int Rows, int Cols>
struct ProductList {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  const CardProduct<T>* products = nullptr;
  Index count = 0;
  Index block_count = 0;
};

/// A warp's share of a product: for small families, and narrow factors.
template <class T>
using Strips = ProductList<T, 8, warp_size>;

/// A thread block's share. The inner sizes, and the strides along them, fit an int.
template <class T>
using Tiles = ProductList<T, 128, 128>;

template <class T>
struct MultiplyStrips {
  static constexpr int resident = 2;
  Strips<T> list{};
};

/// A warp for each piece and 32 columns.
struct MultiplyFamilies {
  static constexpr int resident = 2;
  Families<double> families{};
  Pieces pieces{};
};

/// The same, but the products' rows are combined in registers and never stored.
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

/// Copies each position's row to the row that `to_list` names, or without a list to its own.
struct CopyRows {
  static constexpr int resident = 4;
  Rows<double> from{};
  Strided<double> to{};
  const std::int32_t* to_list = nullptr;
  Index height = 0;
  Index width = 0;
};

/// The columns of a panel, from `first` up to `end`, that are eliminated one by one.
struct PanelLeaf {
  static constexpr int widest = 16;
  Strided<double> panel{};
  Index first = 0;
  Index end = 0;
};

/// A row's claim to be the pivot. It has no initialisers, which shared memory forbids.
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

/// A block's best row. Its values in the leaf are a copy, so that all blocks can read them while
/// one moves the row.
struct Candidate {
  Bid bid;
  double values[PanelLeaf::widest];
};

/// Each block offers its candidate for the pivot of `col`, of the rows from `top` up to `bottom`.
struct FindPivot {
  static constexpr int resident = 2;
  PanelLeaf leaf{};
  Index col = 0;
  Index top = 0;
  Index bottom = 0;
  Candidate* offers = nullptr;
};

/// Moves the best row that an equal grid has `offered` to row `col`, and eliminates below it within
/// the leaf. Then it offers candidates for the leaf's next column.
struct EliminateColumn {
  static constexpr int resident = 2;
  PanelLeaf leaf{};
  Index col = 0;
  Index height = 0;  ///< Of the panel.
  Index width = 0;
  const Candidate* offered = nullptr;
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
                 EliminateColumn>;

using Launch = LaunchWithSums<BoundedSum<float, false>, BoundedSum<float, true>,
                              BoundedSum<double, false>, BoundedSum<double, true>>;

}  // namespace kinplace::detail::cuda
