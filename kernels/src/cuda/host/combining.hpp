// Launches the kernels that reduce a chunk's segments and write the results to a Sink.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cuda/host/cuts.hpp"

namespace kinplace::detail::cuda {

template <class State>
class Combiner {
 public:
  using T = typename State::Value;

  Combiner(Stream& stream, const State& start) : stream_(&stream), start_(start) {}

  void combine_terms(const Chunk& chunk, const Terms<T>& terms, const Sink<State>& sink) const {
    if constexpr (State::is_bounded) {
      if (is_long_array(chunk, terms)) {
        sum_array(terms, chunk.positions, sink);
        return;
      }
    }
    in_teams(chunk, {.start = start_, .terms = terms, .sink = sink});
  }

  /// Merges `count` dense rows of accumulators into output row 0.
  void combine_states(const State* states, Index count, const Sink<State>& sink) const {
    in_teams({.positions = count}, {.start = start_, .states = states, .sink = sink});
  }

  void combine_products(const Chunk& chunk, const Families<double>& families,
                        const Sink<State>& sink) const {
    constexpr Index longest = 64;
    const Index threads = divide_up(sink.width, warp_size) * warp_size;
    const auto launch = [&](const Pieces& pieces, const Sink<State>& to) {
      stream_->launch(CombineProducts<State>{start_, families, pieces, to}, pieces.count * threads);
    };
    launch(ShortSegments(*stream_, chunk, longest).pieces, sink);
    in_parts(LongSegments(chunk, longest), threads, longest / 2, sink, launch);
  }

  /// Merges the rows of `states` that each piece names, of which there are about `length`.
  void merge(const Pieces& pieces, Index length, const State* states,
             const Sink<State>& sink) const {
    const Team team(length * 4, sink.width, false);  // Merges are latency-bound: use more lanes.
    stream_->launch(Combine<State>{start_, {}, states, pieces, team.lanes, team.cols, sink},
                    pieces.count * team.threads_per_piece(sink.width));
  }

 private:
  static constexpr Index most_rows_per_thread = 64;

  static Index misalignment(const T* values) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(values) %
                              SumArray<State>::pack_bytes);
  }

  static bool is_long_array(const Chunk& chunk, const Terms<T>& terms) {
    const auto is_array = [&](const Rows<T>& rows) {
      return rows.list == nullptr && rows.matrix.row_stride == 1 &&
             misalignment(rows.matrix.data) == misalignment(terms.x.matrix.data);
    };
    return chunk.offsets.empty() && chunk.panel.width == 1 &&
           chunk.positions >= Index{4} * block_size && is_array(terms.x) &&
           (!State::has_products || is_array(terms.y));
  }

  /// Sums a contiguous array in a single wave of blocks, so that all finish together.
  void sum_array(const Terms<T>& terms, Index count, const Sink<State>& sink) const {
    using Job = SumArray<State>;
    const Index blocks = std::min(divide_up(count, Index{16} * block_size),
                                  Index{Job::resident} * stream_->multiprocessors());
    const Scratch<State> states = stream_->scratch<State>(blocks);
    const T* x = terms.x.matrix.data;
    const Index head = (Job::pack_bytes - misalignment(x)) % Job::pack_bytes / Index{sizeof(T)};
    stream_->launch(Job{x, terms.y.matrix.data, count, head, states.get()}, blocks * block_size);
    merge({.count = 1, .length = blocks, .end = blocks}, blocks, states.get(), sink);
  }

  void in_teams(const Chunk& chunk, const Combine<State>& job) const {
    const Rows<T>& x = job.terms.x;
    const bool by_columns = x.list == nullptr && x.matrix.is_by_columns();
    const Index width = job.sink.width;
    Team team(typical_size(chunk), width, by_columns);
    const auto launch = [&](const Pieces& pieces, const Sink<State>& to) {
      stream_->launch(
          Combine<State>{start_, job.terms, job.states, pieces, team.lanes, team.cols, to},
          pieces.count * team.threads_per_piece(width));
    };
    const Index longest = team.lanes * most_rows_per_thread;
    launch(ShortSegments(*stream_, chunk, longest).pieces, job.sink);
    const LongSegments others(chunk, longest);
    team = Team(others.mean_size(), width, by_columns);
    in_parts(others, team.threads_per_piece(width), team.lanes * most_rows_per_thread / 2, job.sink,
             launch);
  }

  /// Reduces long segments in parts, and merges the parts' accumulators. The callback
  /// launch(pieces, sink) must use `threads` threads for each part.
  template <class Start>
  void in_parts(const LongSegments& segments, Index threads, Index shortest,
                const Sink<State>& sink, Start launch) const {
    if (segments.list.empty()) {
      return;
    }
    const Index busy_threads = Index{12} * block_size * stream_->multiprocessors();
    const Parts cut(*stream_, segments, divide_up(busy_threads, threads), shortest);
    const Scratch<State> states = stream_->scratch<State>(cut.parts.count * sink.width);
    launch(cut.parts, {.width = sink.width, .states = states.get()});
    merge(cut.merges, cut.parts.count / cut.merges.count, states.get(), sink);
  }

  Stream* stream_;
  State start_;
};

}  // namespace kinplace::detail::cuda
