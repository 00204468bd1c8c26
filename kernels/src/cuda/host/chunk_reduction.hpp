// The GPU's work on one chunk of a reduction.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "cuda/host/combining.hpp"
#include "cuda/host/long_sums.hpp"
#include "cuda/host/multiplication.hpp"

namespace kinplace::detail::cuda {

/// The input of a chunk: rows in device memory, or products that are stored only if necessary.
template <class T>
class ChunkTerms {
 public:
  ChunkTerms(Input<T> x, Input<T> y, Scratch<std::int32_t> labels, const Terms<T>& indexing)
      : x_(std::move(x)), y_(std::move(y)), labels_(std::move(labels)), terms_(indexing) {
    terms_.x = x_.rows();
    terms_.y = y_.rows();
    terms_.labels = indexing.labels != nullptr ? indexing.labels : labels_.get();
  }

  ChunkTerms(ChunkFamilies<T> factors, Engine engine)
      : factors_(std::move(factors)), engine_(engine) {}

  /// Returns the product to fuse with the reduction, or null if cuBLAS or tiles should compute it.
  [[nodiscard]] const Families<T>* to_fuse(const Chunk& chunk) const {
    if (!factors_ || engine_ == Engine::cublas) {
      return nullptr;
    }
    const Families<T>& families = factors_->families;
    const Index height = chunk.positions / (families.factor_step == 0 ? 1 : chunk.segment_count());
    return families.all.inner > 64 && suits_tiles(height, families.all.width) ? nullptr : &families;
  }

  [[nodiscard]] const Terms<T>& stored(Stream& stream, const Chunk& chunk) {
    if constexpr (std::is_same_v<T, double>) {
      if (factors_ && !products_) {
        products_ = stream.scratch<T>(chunk.positions * chunk.panel.width);
        factors_->families.all.c = {products_.get(), chunk.panel.width, 1};
        start_families(stream, factors_->families, chunk, engine_);
        terms_.x.matrix = {products_.get(), chunk.panel.width, 1};
      }
    }
    return terms_;
  }

 private:
  Input<T> x_;
  Input<T> y_;
  Scratch<std::int32_t> labels_;
  Terms<T> terms_;
  std::optional<ChunkFamilies<T>> factors_;
  Engine engine_ = Engine::plain;
  Scratch<T> products_;
};

enum class Total { none, of_each_column, of_all };

/// The outputs wanted from a chunk. Segments are numbered from the chunk's first.
template <class T>
struct Wishes {
  std::optional<Output<T>> values{};
  std::optional<Output<Index>> indices{};
  /// The segments whose unrounded results the host needs.
  std::vector<Index> kept{};
  Total total = Total::none;
};

/// The constructor queues a chunk's reduction. Wait for the stream before making any other call.
template <class State>
class ChunkReduction {
 public:
  using T = typename State::Value;

  /// Long accumulators may use up to `spare_bytes` of device memory.
  ChunkReduction(Stream& stream, const Chunk& chunk, const State& start, ChunkTerms<T> terms,
                 Wishes<T> wishes, Index spare_bytes)
      : stream_(&stream),
        chunk_(chunk),
        combiner_(stream, start),
        terms_(std::move(terms)),
        wishes_(std::move(wishes)),
        spare_bytes_(spare_bytes) {
    const Index cells = chunk.segment_count() * width();
    const bool keeps = !wishes_.kept.empty() || wishes_.total != Total::none;
    const Scratch<State> states = stream.scratch<State>(keeps ? cells : 0);
    Sink<State> sink{.width = width(), .states = states.get()};
    if (wishes_.values) {
      uncertain_ = stream.scratch<Word>(1 + cells);
      stream.clear(uncertain_.get(), sizeof(Word));
      sink.values = wishes_.values->on_card();
      sink.uncertain = uncertain_.get();
    }
    if (wishes_.indices) {
      sink.indices = wishes_.indices->on_card();
    }
    combine(sink);
    fetch_rounded();
    fetch_kept(states.get());
    fetch_total(states.get());
  }

  ChunkReduction(const ChunkReduction&) = delete;
  ChunkReduction& operator=(const ChunkReduction&) = delete;
  ~ChunkReduction() = default;

  /// Recomputes exactly the sums that round() could not determine. Throws OverflowError.
  void settle_uncertain() {
    if (uncertain_count_ == 0) {
      return;
    }
    std::vector<Word> uncertain(uncertain_count_);
    stream_->fetch(Block(std::span(uncertain)), uncertain_.get() + 1);
    stream_->wait();
    std::ranges::sort(uncertain);
    if constexpr (State::is_bounded) {
      std::vector<Cell> cells;
      cells.reserve(uncertain.size());
      for (const Word cell : uncertain) {
        cells.push_back(cell_of(cell / width(), cell % width()));
      }
      long_sums().round(cells, wishes_.values->on_card());
      wishes_.values->fetch();
      stream_->wait();
    } else {
      throw_overflow(chunk_.first_segment + uncertain[0] / width(),
                     chunk_.panel.left + uncertain[0] % width());
    }
  }

  /// Calls take(segment, col, result) for each kept segment, with an exact State or a State::Exact.
  template <class Take>
  void take_kept(Take take) {
    take_exactly(kept_, take,
                 [&](Index i) { return cell_of(wishes_.kept[i / width()], i % width()); });
  }

  template <class Take>
  void take_total(Take take) {
    take_exactly(total_, take, [&](Index col) {
      return Cell{.piece = {.end = chunk_.positions, .slot = 0},
                  .col = col,
                  .cols = wishes_.total == Total::of_all ? width() : 1};
    });
  }

  /// Returns the total of all columns, which may be inexact.
  [[nodiscard]] const State& bounded_total() const { return total_.front(); }

 private:
  [[nodiscard]] Index width() const { return chunk_.panel.width; }

  [[nodiscard]] Cell cell_of(Index segment, Index col) const {
    return {.piece = {chunk_.start(segment), chunk_.start(segment + 1), segment, segment},
            .col = col};
  }

  LongSums<State> long_sums() { return {*stream_, terms_.stored(*stream_, chunk_), spare_bytes_}; }

  void combine(const Sink<State>& sink) {
    if constexpr (serves_families<State>) {
      if (const Families<T>* families = terms_.to_fuse(chunk_)) {
        combiner_.combine_products(chunk_, *families, sink);
        return;
      }
    }
    combiner_.combine_terms(chunk_, terms_.stored(*stream_, chunk_), sink);
  }

  void fetch_rounded() {
    if (wishes_.values) {
      wishes_.values->fetch();
      stream_->fetch(Block(std::span(&uncertain_count_, 1)), uncertain_.get());
    }
    if (wishes_.indices) {
      wishes_.indices->fetch();
    }
  }

  void fetch_kept(const State* states) {
    std::vector<Piece> pieces;
    pieces.reserve(wishes_.kept.size());
    for (const Index segment : wishes_.kept) {
      pieces.push_back({segment, segment + 1, std::ssize(pieces), segment});
    }
    kept_.resize(pieces.size() * width());
    const Scratch<Piece> listed = stream_->upload<Piece>(pieces);
    const Scratch<State> gathered = stream_->scratch<State>(std::ssize(kept_));
    combiner_.merge({.count = std::ssize(pieces), .listed = listed.get()}, 1, states,
                    {.width = width(), .states = gathered.get()});
    stream_->fetch(Block(std::span(kept_)), gathered.get());
  }

  void fetch_total(const State* states) {
    if (wishes_.total == Total::none) {
      return;
    }
    total_.resize(wishes_.total == Total::of_all ? 1 : width());
    const Index cols = std::ssize(total_);
    const Scratch<State> merged = stream_->scratch<State>(cols);
    combiner_.combine_states(states, chunk_.segment_count() * width() / cols,
                             {.width = cols, .states = merged.get()});
    stream_->fetch(Block(std::span(total_)), merged.get());
  }

  template <class Take, class CellOf>
  void take_exactly(const std::vector<State>& states, Take take, CellOf cell_at) {
    std::vector<Cell> inexact;
    for (Index i = 0; i < std::ssize(states); ++i) {
      const Cell cell = cell_at(i);
      if constexpr (State::is_bounded) {
        if (!states[i].is_exact()) {
          inexact.push_back(cell);
          continue;
        }
      }
      take(cell.piece.slot, cell.col, states[i]);
    }
    if constexpr (State::is_bounded) {
      if (!inexact.empty()) {
        long_sums().fetch(
            inexact, [&](const Cell& cell, auto& sum) { take(cell.piece.slot, cell.col, sum); });
      }
    }
  }

  Stream* stream_;
  Chunk chunk_;
  Combiner<State> combiner_;
  ChunkTerms<T> terms_;
  Wishes<T> wishes_;
  Index spare_bytes_;
  Scratch<Word> uncertain_;
  Word uncertain_count_ = 0;
  std::vector<State> kept_;
  std::vector<State> total_;
};

}  // namespace kinplace::detail::cuda
