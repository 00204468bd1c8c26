// Highway compiles this file once for each instruction set. The estimates differ between them, but
// only results that are certain are used, so the final bits do not.
#include <algorithm>
#include <bit>
#include <cstdint>

#include "cpu/common/buffer.hpp"
#include "cpu/fold/tallies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fold/simd_tallies.cpp"
#include <hwy/foreach_target.h>
// Highway requires these headers to come after foreach_target.h.
#include "cpu/fold/simd_reads.hpp"
#include "cpu/fold/simd_rules.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

constexpr Index prefetch_bytes = 1024;
constexpr Index least_rough_run = 1024;  // shorter sums too often tie within the rough bound
constexpr Index tile_rows = 8;
constexpr Index prefetch_rows = 16;

HWY_INLINE Indices counting_from(Index first) {
  return hn::Add(all_indices(first), hn::Iota(IndexTag{}, 0));
}

/// Pointers to a few rows of a Fold, and to later rows that are prefetched while these are read.
template <class T>
struct Tile {
  HWY_INLINE Tile(MatrixView<const T> matrix, const Segments& segments, Index begin, Index count)
      : col_stride(matrix.col_stride()) {
    const Index last = segments.positions() - 1;
    for (Index i = 0; i < count; ++i) {
      rows[i] = &matrix(segments.row(begin + i), 0);
      later[i] = &matrix(segments.row(std::min(begin + i + prefetch_rows, last)), 0);
    }
  }

  template <class Read>
  HWY_INLINE auto read(Index i, Index col, const Read& reader) const {
    __builtin_prefetch(later[i] + col * col_stride, 0, 2);
    return reader(rows[i] + col * col_stride);
  }

  Index col_stride;
  const T* rows[tile_rows];
  const T* later[tile_rows];
};

template <class Rule, class T = typename Rule::Element>
class SimdTallies final : public Tallies<T> {
 public:
  SimdTallies(Rule rule, Index slots)
      : rule_(rule), slots_(slots), words_(round_up(slots, lanes) * State::count) {
    for (Index slot = 0; slot < slots; slot += lanes) {
      store(rule.empty(), slot);
    }
  }

  void add_run(Index slot, Run<T> run) override {
    State slots = load(slot - slot % lanes);
    rule_.merge(slots, all_in_lane(add_across_lanes(run), slot % lanes));
    store(slots, slot - slot % lanes);
  }

  /// Returns the unrounded floating-point sum of `run`. It uses no slot.
  [[nodiscard]] Estimate estimate_of(Run<T> run) const {
    const State sum = all_in_lane(add_across_lanes(run), 0);
    const auto& [high, low, error_bound] = sum.words;
    return {hn::GetLane(high), hn::GetLane(low), hn::GetLane(error_bound)};
  }

  void add_runs(Run<T> run, std::span<const Index> offsets) override {
    const Index count = std::ssize(offsets) - 1;
    for (Index slot = 0; slot < count; slot += lanes) {
      Index padded[lanes + 1];
      const Index* bounds = &offsets[slot];
      if (slot + lanes > count) {
        std::fill(std::copy(bounds, &offsets.back(), padded), std::end(padded), offsets.back());
        bounds = padded;
      }
      store(add_side_by_side(load(slot), run, bounds), slot);
    }
  }

  void add_rows(const Fold<T>& job, Index begin, Index end) override {
    const MatrixView<const T> y_matrix = Rule::is_dot ? job.y : job.x;
    const Index cols = job.x.cols();
    const bool adjacent = job.x.col_stride() == 1 && y_matrix.col_stride() == 1;
    for (; begin < end; begin += tile_rows) {
      const Index count = std::min(tile_rows, end - begin);
      const Tile<T> x(job.x, job.segments, begin, count);
      const Tile<T> y(y_matrix, job.segments, begin, Rule::is_dot ? count : 0);
      const Index loaded = adjacent ? cols - cols % lanes : 0;
      const Index gathered = cols - cols % lanes;
      add_tile<Adjacent<T>>({x, y, begin, count}, 0, loaded, {}, {});
      for (Index col = loaded; col < cols; col = col < gathered ? gathered : cols) {
        add_tile<Spaced<T>>({x, y, begin, count}, col, col < gathered ? gathered : cols,
                            {x.col_stride, cols - col}, {y.col_stride, cols - col});
      }
    }
  }

  void take_from(Tallies<T>& other) override {
    auto& from = static_cast<SimdTallies&>(other);
    for (Index slot = 0; slot < slots_; slot += lanes) {
      State state = load(slot);
      rule_.merge(state, from.load(slot));
      store(state, slot);
      from.store(rule_.empty(), slot);
    }
  }

  bool settle(Index count, Wide<T>* values, Index* positions) override {
    const Rule rule = rule_;
    bool certain = true;
    for (Index slot = 0; slot < count; slot += lanes) {
      certain &= rule.settle(load(slot), values + slot, positions + slot);
      store(rule.empty(), slot);
    }
    return certain;
  }

  [[nodiscard]] Estimate estimate() const override {
    if constexpr (std::is_same_v<WordTag, RealTag>) {
      return {words_.data()[0], words_.data()[lanes], words_.data()[2 * lanes]};
    }
    return {};
  }

 private:
  using State = typename Rule::State;
  using WordTag = typename State::WordTag;
  using Values = WideVector<T>;

  struct Rows {
    const Tile<T>& x;
    const Tile<T>& y;
    Index position;
    Index count;
  };

  /// Loads the accumulators of the vector that starts at `slot`.
  HWY_INLINE State load(Index slot) const {
    State state;
    for (int i = 0; i < State::count; ++i) {
      state.words[i] = hn::Load(WordTag{}, words_.data() + slot * State::count + i * lanes);
    }
    return state;
  }

  HWY_INLINE void store(const State& state, Index slot) {
    auto* words = words_.data() + slot * State::count;
    for (int i = 0; i < State::count; ++i) {
      hn::Store(state.words[i], WordTag{}, words + i * lanes);
    }
  }

  /// Returns the second operand of a dot. For other rules it returns `x`, which they ignore.
  HWY_INLINE static const T* factors(const Run<T>& run) { return Rule::is_dot ? run.y : run.x; }

  /// Prefetches in software, because the hardware prefetcher stops at the end of each page.
  HWY_INLINE static void prefetch(const Run<T>& run, Index i) {
    constexpr Index distance = prefetch_bytes / sizeof(T);
    __builtin_prefetch(run.x + i + distance);
    if constexpr (Rule::is_dot) {
      __builtin_prefetch(run.y + i + distance);
    }
  }

  /// Returns accumulators whose lanes together hold the terms of `run`.
  HWY_INLINE State add_across_lanes(const Run<T>& run) const {
    const Rule rule = rule_;
    State state = rule.empty();
    Index i = 0;
    if (run.count >= least_rough_run) {
      i = -std::bit_cast<std::uintptr_t>(run.x) / sizeof(T) % lanes;  // up to an aligned address
      add_few(state, run, 0, i);
      rule.merge(state, add_roughly(run, i));
    }
    for (; i + lanes <= run.count; i += lanes) {
      prefetch(run, i);
      rule.add(state, load_wide(run.x + i), load_wide(factors(run) + i),
               counting_from(run.position + i));
    }
    add_few(state, run, i, run.count);
    return state;
  }

  /// Adds terms only in the lanes whose position is before their `end`.
  HWY_INLINE void add_before(Indices end, State& state, Values x, Values y,
                             Indices positions) const {
    const auto wanted = hn::RebindMask(hn::DFromV<Values>{}, hn::Lt(positions, end));
    rule_.add(state, hn::IfThenElse(wanted, x, rule_.neutral()), hn::IfThenElseZero(wanted, y),
              positions);
  }

  /// Adds the terms [begin, end) of `run`, which are fewer than a vector holds.
  HWY_INLINE void add_few(State& state, const Run<T>& run, Index begin, Index end) const {
    if (begin < end) {
      const Spaced<T> read(1, end - begin);
      add_before(all_indices(run.position + end), state, read(run.x + begin),
                 read(factors(run) + begin), counting_from(run.position + begin));
    }
  }

  /// Adds the positions [bounds[i], bounds[i + 1]) in lane i. All lanes read as far as the longest
  /// range, so near the end of `run` they read from a padded copy.
  HWY_INLINE State add_side_by_side(State state, Run<T> run, const Index* bounds) const {
    Indices at = hn::LoadU(IndexTag{}, bounds);
    const Indices end = hn::LoadU(IndexTag{}, bounds + 1);
    const Index longest = hn::GetLane(hn::MaxOfLanes(IndexTag{}, hn::Sub(end, at)));
    const Index first = bounds[0] - run.position;
    Run<T> source = run;
    T copies[2][lanes * Tallies<T>::longest_short_run + 1];
    if (const Index reach = bounds[lanes - 1] - bounds[0] + longest + 1;
        first + reach > run.count) {
      for (int i = 0; i < (Rule::is_dot ? 2 : 1); ++i) {
        const T* from = (i == 0 ? run.x : run.y) + first;
        std::fill(std::copy_n(from, run.count - first, copies[i]), copies[i] + reach, 0);
      }
      source = {copies[0], copies[1], reach, bounds[0]};
    }
    Index starts[lanes];
    for (Index lane = 0; lane < lanes; ++lane) {
      starts[lane] = bounds[lane] - source.position;
    }
    for (Index step = 0; step < longest; step += 2) {
      const auto x = load_two_each(source.x + step, starts);
      const auto y = load_two_each(factors(source) + step, starts);
#pragma GCC unroll 2
      for (Index i = 0; i < 2; ++i) {
        prefetch(run, first + (step + i + longest) * lanes);
        add_before(end, state, x.vectors[i], y.vectors[i], at);
        at = hn::Add(at, all_indices(1));
      }
    }
    return state;
  }

  /// Adds most terms from `i` on with the cheaper error bound, and advances `i` past them. Reading
  /// several streams at once draws more memory bandwidth and hides the latency of the additions.
  HWY_INLINE State add_roughly(const Run<T>& run, Index& i) const {
    constexpr Index line = line_bytes / sizeof(T);
    constexpr Index streams = Rule::is_dot ? 2 : (lanes == 8 ? 4 : 3);  // as registers allow
    const Rule rule = rule_;
    const Index length = (run.count - i) / (streams * line) * line;
    State states[streams];
    for (State& state : states) {
      state = rule.empty();
    }
    for (Index start = i; start < i + length; start += line) {
#pragma GCC unroll 4
      for (Index stream = 0; stream < streams; ++stream) {
        const Index first = start + stream * length;
        prefetch(run, first);
#pragma GCC unroll 4
        for (Index j = 0; j < line; j += lanes) {
          rule.add_roughly(states[stream], load_wide(run.x + first + j),
                           load_wide(factors(run) + first + j),
                           counting_from(run.position + start + j));
        }
      }
    }
    State merged = rule.empty();
#pragma GCC unroll 4
    for (Index stream = 0; stream < streams; ++stream) {
      rule.end_rough(states[stream], stream * length);
      rule.merge(merged, states[stream]);
    }
    i += streams * length;
    return merged;
  }

  /// Merges all lanes into `lane`, and empties the others.
  HWY_INLINE State all_in_lane(State state, Index lane) const {
    for (Index distance = 1; distance < lanes; distance *= 2) {
      const auto partners =
          hn::IndicesFromVec(WordTag{}, hn::Xor(counting_from(0), all_indices(distance)));
      State other;
      for (int i = 0; i < State::count; ++i) {
        other.words[i] = hn::TableLookupLanes(state.words[i], partners);
      }
      rule_.merge(state, other);
    }
    const auto kept = hn::RebindMask(WordTag{}, hn::Eq(counting_from(0), all_indices(lane)));
    for (int i = 0; i < State::count; ++i) {
      state.words[i] = hn::IfThenElse(kept, state.words[i], rule_.empty().words[i]);
    }
    return state;
  }

  template <class Columns>
  HWY_INLINE void add_tile(const Rows& rows, Index col, Index end, const Columns& read_x,
                           const Columns& read_y) {
    const Rule rule = rule_;
    for (; col < end; col += lanes) {
      State state = load(col);
      for (Index i = 0; i < rows.count; ++i) {
        const auto x = rows.x.read(i, col, read_x);
        rule.add(state, x, Rule::is_dot ? rows.y.read(i, col, read_y) : x,
                 all_indices(rows.position + i));
      }
      store(state, col);
    }
  }

  Rule rule_;
  Index slots_;
  Buffer<hn::TFromD<WordTag>> words_;
};

template <class Rule>
auto tallies_by(Rule rule, Index slots) {
  return std::make_unique<SimdTallies<Rule>>(rule, slots);
}

template <class T>
std::unique_ptr<Tallies<T>> make_tallies(FoldOp op, Index slots) {
  if (op != FoldOp::sum && op != FoldOp::dot) {
    return tallies_by(ExtremeRule<T>(op == FoldOp::min || op == FoldOp::argmin), slots);
  }
  if constexpr (std::is_integral_v<T>) {
    return integer_tallies(op, slots);
  } else {
    if (op == FoldOp::dot) {
      return tallies_by(SumRule<T, true>{}, slots);
    }
    return tallies_by(SumRule<T, false>{}, slots);
  }
}

template <class T>
Estimate estimate_run(FoldOp op, Run<T> run) {
  return op == FoldOp::dot ? SimdTallies<SumRule<T, true>>({}, 0).estimate_of(run)
                           : SimdTallies<SumRule<T, false>>({}, 0).estimate_of(run);
}

}  // namespace

TallyMakers target_tallies() {
  return {make_tallies<float>, make_tallies<double>, make_tallies<std::int64_t>,
          estimate_run<float>, estimate_run<double>};
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(target_tallies);

TallyMakers simd_tallies() {
  return HWY_DYNAMIC_DISPATCH(target_tallies)();
}

}  // namespace kinplace::detail
#endif
