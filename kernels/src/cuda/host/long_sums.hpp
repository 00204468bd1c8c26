#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// Computes, with long accumulators, the sums for which two doubles were not precise enough.
template <class State>
class LongSums {
 public:
  using T = typename State::Value;
  using Exact = typename State::Exact;

  /// The sums are computed in batches that use at most `bytes` of device memory.
  LongSums(Stream& stream, const Terms<T>& terms, Index bytes)
      : stream_(&stream),
        terms_(terms),
        batch_size_(std::max<Index>(1, bytes / Index{sizeof(Exact) + sizeof(Cell)})) {}

  /// Writes each cell's sum to its slot and column of `values`.
  void round(std::span<Cell> cells, Strided<T> values) const {
    in_batches(cells, [&](std::span<const Cell> batch, const Cell* on_card, const Exact* sums) {
      stream_->launch(RoundLongSums<State>{sums, on_card, std::ssize(batch), values},
                      std::ssize(batch));
    });
  }

  /// Copies the exact sums to the host, and calls take(cell, sum) for each cell.
  template <class Take>
  void fetch(std::span<Cell> cells, Take take) const {
    in_batches(cells, [&](std::span<const Cell> batch, const Cell* /*on_card*/, const Exact* sums) {
      std::vector<Exact> fetched(batch.size());
      stream_->fetch(Block(std::span(fetched)), sums);
      stream_->wait();
      for (std::size_t i = 0; i < batch.size(); ++i) {
        fetched[i].digits().carry();
        take(batch[i], fetched[i]);
      }
    });
  }

 private:
  /// The terms for one thread: enough to amortise merging its accumulator with atomic adds.
  static constexpr Index strand_length = 512;
  static constexpr Index largest_batch = Index{1} << 17;

  template <class Use>
  void in_batches(std::span<Cell> cells, Use use) const {
    while (!cells.empty()) {
      const auto batch = cells.first(std::min({std::ssize(cells), batch_size_, largest_batch}));
      const Index count = std::ssize(batch);
      Index strands = 0;
      for (Cell& cell : batch) {
        cell.first_block = strands;
        cell.strands = 1 + (cell.piece.end - cell.piece.begin) * cell.cols / strand_length;
        strands += cell.strands;
      }
      const Scratch<Cell> on_card = stream_->upload<Cell>(batch);
      const Scratch<Exact> sums = stream_->scratch<Exact>(count);
      stream_->clear(sums.get(), count * Index{sizeof(Exact)});
      stream_->launch(AddStrands<State>{terms_, on_card.get(), count, strands, sums.get()},
                      strands);
      use(batch, on_card.get(), sums.get());
      cells = cells.subspan(count);
    }
  }

  Stream* stream_;
  Terms<T> terms_;
  Index batch_size_;
};

}  // namespace kinplace::detail::cuda
