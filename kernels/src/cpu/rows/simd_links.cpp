// Multiplies and sums a target's links in registers, so that no term is stored. Vectors run across
// columns. A sum is kept in two doubles with an error bound, and the rare column whose rounding is
// then in doubt is computed again exactly. Highway compiles this file once for each instruction
// set.
#include "cpu/rows/simd_links.hpp"

#include <algorithm>
#include <mutex>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/simd_links.cpp"
#include <hwy/foreach_target.h>
// Highway requires these headers to come after foreach_target.h.
#include "cpu/fold/simd_reads.hpp"
#include "cpu/fold/simd_rules.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

using LinkRule = SumRule<double, false>;
using LinkState = LinkRule::State;

/// The columns of one vector, which starts at `first`. Only those in [begin, end) are wanted.
struct Columns {
  [[nodiscard]] Columns shifted(Index by) const { return {first + by, begin + by, end + by}; }

  Index first;
  Index begin;
  Index end;
};

/// Adds `term` to `sum`, and returns the lanes in which nothing was rounded, as PairSum does.
HWY_INLINE auto add_if_exact(Reals& sum, Reals term) {
  const Reals before = sum;
  sum = hn::Add(before, term);
  return hn::And(hn::Eq(hn::Sub(sum, before), term), hn::Eq(hn::Sub(sum, term), before));
}

/// Returns `low`, but -0 for either zero, as PairSum::low_term does.
HWY_INLINE Reals low_term(Reals low) {
  return hn::Neg(hn::Sub(all(0), low));
}

/// Stores a vector of sums that may be inexact, and computes those again that are in doubt.
HWY_NOINLINE void store_with_care(const LinkSums& job, Index target, Columns columns, Reals high,
                                  Reals low, Reals error_bound, std::mutex& guard) {
  double values[lanes];
  LinkRule().settle({{high, low, error_bound}}, values, nullptr);
  const std::int32_t row = job.targets[target];
  for (Index col = columns.begin; col < columns.end; ++col) {
    if (row < 0) {
      const std::scoped_lock lock(guard);
      sum_links_exactly(job, target, col);
    } else if (is_nan(values[col - columns.first])) {
      sum_links_exactly(job, target, col);
    } else {
      job.rows(row, col) = values[col - columns.first];
    }
  }
}

/// Sums `Vectors` vectors of columns for a range of targets. `Width` is the number of columns in a
/// row if it is known at compile time, or else 0.
template <int Vectors, Index Width, class Read>
class LinkSummer {
 public:
  HWY_INLINE LinkSummer(const LinkSums& job, Columns columns, const Read& read)
      : job_(job),
        columns_(columns),
        read_(read),
        matrices_(job.times && job.times->count() > 0 ? &(*job.times)[0](0, columns.first)
                                                      : nullptr) {}

  void sum(Index target, Index end, std::mutex& guard) const {
    while (target < end) {
      Index stop = target;
      while (stop < end && !involves_partial(stop)) {
        ++stop;
      }
      while (target < stop && (target = sum_ordinary(target, stop)) < stop) {
        sum_any(target++, guard);
      }
      if (target < end) {
        sum_any(target++, guard);
      }
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Index width() const { return Width > 0 ? Width : job_.rows.cols(); }
  [[nodiscard]] HWY_INLINE bool involves_partial(Index target) const {
    return job_.targets[target] < 0 || job_.links[job_.offsets[target + 1] - 1] == no_link;
  }

  /// Sums targets in pairs of doubles until one is inexact, and returns that one. It calls nothing,
  /// so the pairs stay in registers. Each link is multiplied while the one before it is added.
  HWY_NOINLINE Index sum_ordinary(Index target, Index end) const {
    const Index last = job_.offsets[end] - 1;
    Index at = job_.offsets[target];
    Reals terms[Vectors];
    Reals next[Vectors];
    make_terms(at, next);
    const auto advance = [&]() HWY_ATTR __attribute__((always_inline)) {
      for (Index v = 0; v < Vectors; ++v) {
        terms[v] = next[v];
      }
      make_terms(std::min(++at, last), next);
    };
    for (; target < end; ++target) {
      double* const row = own_row(job_.targets[target]) + columns_.first;
      prefetch(job_.targets[std::min(target + LinkSums::lookahead / 2, end - 1)]);
      Reals high[Vectors];
      Reals low[Vectors];
      auto exact = hn::Eq(all(0), all(0));
      read_vectors(row, high);
      advance();
      for (Index v = 0; v < Vectors; ++v) {
        low[v] = two_sum(high[v], terms[v]);
        exact = hn::And(exact, hn::Eq(low[v], low[v]));
      }
      while (at < job_.offsets[target + 1]) {
        advance();
        for (Index v = 0; v < Vectors; ++v) {
          exact = hn::And(exact, add_if_exact(low[v], two_sum(high[v], terms[v])));
        }
      }
      if (!hn::AllTrue(RealTag{}, exact)) {
        break;
      }
      for (Index v = 0; v < Vectors; ++v) {
        store(hn::Add(high[v], low_term(low[v])), row + v * lanes);
      }
    }
    return target;
  }

  HWY_NOINLINE void sum_any(Index target, std::mutex& guard) const {
    const std::int32_t row = job_.targets[target];
    LinkState sums[Vectors];
    for (Index v = 0; v < Vectors; ++v) {
      sums[v] = LinkRule().empty();
      sums[v].words[0] = row < 0 ? all(-0.0) : read_(own_row(row) + columns_.first + v * lanes);
    }
    for (Index at = job_.offsets[target]; at < job_.offsets[target + 1]; ++at) {
      if (Reals terms[Vectors]; job_.links[at] != no_link) {
        make_terms(at, terms);
        add(sums, terms);
      } else {
        add_partial(sums, job_.sources[at]);
      }
    }
    if (are_exact(sums)) {
      store_exact(sums, row);
      return;
    }
    for (Index v = 0; v < Vectors; ++v) {
      const auto& [high, low, error_bound] = sums[v].words;
      store_with_care(job_, target, columns_.shifted(v * lanes), high, low, error_bound, guard);
    }
  }

  [[nodiscard]] HWY_INLINE double* own_row(Index row) const {
    return job_.rows.data() + row * job_.rows.row_stride();
  }

  /// Prefetches the first and last of this object's columns of a row, which need not exist.
  HWY_INLINE void prefetch(Index row) const {
    __builtin_prefetch(own_row(row) + columns_.first);
    __builtin_prefetch(own_row(row) + columns_.first + Vectors * lanes - 1);
  }

  /// Computes the terms of the link at position `at`.
  HWY_INLINE void make_terms(Index at, Reals* terms) const {
    prefetch(job_.sources[at + LinkSums::lookahead]);
    const std::int32_t source = job_.sources[at];
    const double* const row = HWY_LIKELY(source >= 0) ? own_row(source) : job_.source_row(source);
    if (matrices_ == nullptr) {
      read_vectors(row + columns_.first, terms);
    } else {
      const Index matrix = job_.matrix_of == nullptr ? 0 : job_.matrix_of[job_.links[at]];
      const double* factors = matrices_ + matrix * width() * width();
      std::fill_n(terms, Vectors, all(0));
      for (Index k = 0; k < width(); ++k, factors += width()) {
        for (Index v = 0; v < Vectors; ++v) {
          const Reals factor = read_(factors + v * lanes);
          terms[v] = fused_multiply_add(all(row[k]), factor, terms[v]);
        }
      }
    }
    for (Index v = 0; v < Vectors && job_.scalars != nullptr; ++v) {
      terms[v] = hn::Mul(all(job_.scalars[job_.links[at]]), terms[v]);
    }
  }

  HWY_INLINE void read_vectors(const double* first, Reals* vectors) const {
    for (Index v = 0; v < Vectors; ++v) {
      vectors[v] = read_(first + v * lanes);
    }
  }

  /// Adds both rows of a partial result. One that has further rows makes the sums uncertain.
  HWY_INLINE void add_partial(LinkState* sums, std::int32_t source) const {
    Reals terms[Vectors];
    for (Index row = 0; row < 2; ++row) {
      read_vectors(job_.source_row(source) + row * width() + columns_.first, terms);
      add(sums, terms);
    }
    for (Index v = 0; v < Vectors && job_.incoming->further_rows().contains(~source); ++v) {
      sums[v].words[2] = all(from_bits(nan_bits));
    }
  }

  HWY_INLINE static void add(LinkState* sums, const Reals* terms) {
    for (Index v = 0; v < Vectors; ++v) {
      LinkRule().add(sums[v], terms[v], terms[v], all_indices(0));
    }
  }

  HWY_INLINE static bool are_exact(const LinkState* sums) {
    Reals error_bound = sums[0].words[2];
    for (Index v = 1; v < Vectors; ++v) {
      error_bound = hn::Or(error_bound, sums[v].words[2]);
    }
    return hn::AllTrue(RealTag{}, hn::Eq(error_bound, all(0)));
  }

  /// Stores the wanted columns of a vector, whose first lane belongs at `first`.
  HWY_INLINE void store(Reals values, double* first) const {
    if (Vectors > 1 || columns_.end - columns_.begin == lanes) {
      hn::StoreU(values, RealTag{}, first);
      return;
    }
    double each[lanes];
    hn::StoreU(values, RealTag{}, each);
    for (Index lane = 0; lane < lanes; ++lane) {
      if (columns_.first + lane >= columns_.begin && columns_.first + lane < columns_.end) {
        first[lane] = each[lane];
      }
    }
  }

  /// Stores exact sums, rounded in a row or unrounded in a partial result.
  HWY_INLINE void store_exact(const LinkState* sums, std::int32_t target) const {
    for (Index v = 0; v < Vectors; ++v) {
      const Index col = columns_.first + v * lanes;
      const Reals high = sums[v].words[0];
      const Reals low = low_term(sums[v].words[1]);
      if (target >= 0) {
        store(hn::Add(high, low), own_row(target) + col);
      } else {
        store(high, job_.outgoing->short_form(~target) + col);
        store(low, job_.outgoing->short_form(~target) + width() + col);
      }
    }
  }

  LinkSums job_;
  Columns columns_;
  Read read_;
  const double* matrices_;  ///< The first matrix from this object's first column on, or null.
};

/// Sums as many groups of whole vectors as fit from column `col` on, and returns the next column.
template <int Vectors, Index Width = 0>
Index sum_vectors(const LinkSums& job, Index first, Index end, Index col, std::mutex& guard) {
  for (; col + Vectors * lanes <= job.rows.cols(); col += Vectors * lanes) {
    LinkSummer<Vectors, Width, Adjacent<double>>(job, {col, col, col + lanes}, {})
        .sum(first, end, guard);
  }
  return col;
}

void sum_rows(const LinkSums& job, Index first, Index end, std::mutex& guard) {
  const Index width = job.rows.cols();
  Index col = sum_vectors<4>(job, first, end, 0, guard);
  col = sum_vectors<2>(job, first, end, col, guard);
  col = sum_vectors<1>(job, first, end, col, guard);
  // The last vector ends with the row, and so overlaps the one before, unless it is the only one.
  if (col < width && col > 0) {
    LinkSummer<1, 0, Adjacent<double>>(job, {width - lanes, col, width}, {}).sum(first, end, guard);
  } else if (col < width) {
    LinkSummer<1, 0, Spaced<double>>(job, {0, 0, width}, {1, width}).sum(first, end, guard);
  }
}

}  // namespace

void sum_targets(const LinkSums& job, Index first, Index end, std::mutex& guard) {
  // A row of one cache line has a kernel of its own, whose loops are unrolled.
  if (constexpr Index line = 8; job.rows.cols() == line) {
    sum_vectors<std::min<Index>(line / lanes, 4), line>(job, first, end, 0, guard);
    return;
  }
  // Wider rows take several passes, so they are taken in chunks that stay in the cache.
  for (constexpr Index chunk = 64; first < end; first += chunk) {
    sum_rows(job, first, std::min(first + chunk, end), guard);
  }
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(sum_targets);

void sum_links_on(const Workers& workers, const LinkSums& job) {
  constexpr Index least_task_operations = 1 << 17;
  const Index width = job.rows.cols();
  const Index targets = std::ssize(job.targets);
  const Index operations =
      (job.offsets.back() - job.offsets.front()) * (width + 8) * (job.times ? width + 8 : 8);
  const Index tasks = std::min(operations / least_task_operations, targets);
  std::mutex guard;  // protects the further rows of partial results
  if (workers.count() == 1 || tasks <= 1) {
    HWY_DYNAMIC_DISPATCH(sum_targets)(job, 0, targets, guard);
    return;
  }
  workers.share(tasks, [&](int /*thread*/, WorkQueue& queue) {
    while (const auto task = queue.take()) {
      HWY_DYNAMIC_DISPATCH(sum_targets)
      (job, *task * targets / tasks, (*task + 1) * targets / tasks, guard);
    }
  });
}

}  // namespace kinplace::detail
#endif
