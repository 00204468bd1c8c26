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
  Index first;
  Index begin;
  Index end;
};

/// Stores a vector of sums that is not whole, or not certain, or part of a partial result.
HWY_NOINLINE void store_with_care(const LinkSums& job, Index target, Columns columns, Reals high,
                                  Reals low, Reals error_bound, std::mutex& guard) {
  double words[3][lanes];
  const std::int32_t row = job.targets[target];
  if (row >= 0) {
    LinkRule().settle({{high, low, error_bound}}, words[0], nullptr);
  } else {
    hn::StoreU(high, RealTag{}, words[0]);
    hn::StoreU(low, RealTag{}, words[1]);
    hn::StoreU(error_bound, RealTag{}, words[2]);
  }
  for (Index col = columns.begin; col < columns.end; ++col) {
    const Index lane = col - columns.first;
    if (row >= 0 && !is_nan(words[0][lane])) {
      job.rows(row, col) = words[0][lane];
    } else if (row >= 0) {
      sum_links_exactly(job, target, col);
    } else if (words[2][lane] == 0) {
      double* const terms = job.outgoing->short_form(~row);
      terms[col] = words[0][lane];
      terms[job.rows.cols() + col] = words[1][lane] == 0 ? -0.0 : words[1][lane];
    } else {
      const std::scoped_lock lock(guard);
      sum_links_exactly(job, target, col);
    }
  }
}

/// Computes targets of one job. `Width` is the number of columns if it is known here, or else 0.
template <Index Width>
class LinkSummer {
 public:
  HWY_INLINE LinkSummer(const LinkSums& job, std::mutex& guard)
      : job_(job), copy_(job), guard_(guard), last_(job.offsets.back() - 1) {
    if (job.times) {
      matrices_ = (*job.times)[0].data();
      matrix_stride_ = (*job.times)[0].row_stride();
      matrix_size_ = job.times->is_shared() ? 0 : width() * width();
    }
  }

  HWY_INLINE void sum(Index target) const {
    constexpr int wide = 4;
    Index col = 0;
    for (; Width == 0 && col + wide * lanes <= width(); col += wide * lanes) {
      sum_vectors<wide>(target, {col, col, col + lanes}, Adjacent<double>{});
    }
    for (; col + lanes <= width(); col += lanes) {
      sum_vectors<1>(target, {col, col, col + lanes}, Adjacent<double>{});
    }
    // The last vector ends with the row, and so overlaps the one before, unless it is the only one.
    if (col < width() && col > 0) {
      sum_vectors<1>(target, {width() - lanes, col, width()}, Adjacent<double>{});
    } else if (col < width()) {
      sum_vectors<1>(target, {0, 0, width()}, Spaced<double>(1, width()));
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Index width() const { return Width > 0 ? Width : copy_.rows.cols(); }
  [[nodiscard]] HWY_INLINE double* own_row(Index row) const {
    return copy_.rows.data() + row * copy_.rows.row_stride();
  }

  /// Computes the terms of the link at position `at`, from column `col` on.
  template <int Vectors, class Read>
  HWY_INLINE void make_terms(Index at, Index col, const Read& read, Reals (&terms)[Vectors]) const {
    constexpr Index prefetch_links = 24;
    __builtin_prefetch(own_row(std::max(copy_.sources[std::min(at + prefetch_links, last_)], 0)) +
                       col);
    const std::int32_t source = copy_.sources[at];
    const std::int32_t link = copy_.links[at];
    const double* const row = HWY_LIKELY(source >= 0) ? own_row(source) : job_.source_row(source);
    if (matrices_ == nullptr || HWY_UNLIKELY(link == no_link)) {
      for (int v = 0; v < Vectors; ++v) {
        terms[v] = read(row + col + v * lanes);
      }
    } else {
      const Index matrix = copy_.matrix_of == nullptr ? 0 : copy_.matrix_of[link];
      const double* factors = matrices_ + matrix * matrix_size_ + col;
      std::fill_n(terms, Vectors, all(0));
      for (Index k = 0; k < width(); ++k, factors += matrix_stride_) {
        for (int v = 0; v < Vectors; ++v) {
          terms[v] = fused_multiply_add(all(row[k]), read(factors + v * lanes), terms[v]);
        }
      }
    }
    for (int v = 0; v < Vectors && copy_.scalars != nullptr && link != no_link; ++v) {
      terms[v] = hn::Mul(all(copy_.scalars[link]), terms[v]);
    }
  }

  /// Adds the second row of a partial result. One that has further rows makes the sums uncertain.
  template <int Vectors, class Read>
  HWY_INLINE void add_rest_of_partial(std::int32_t source, Index col, const Read& read,
                                      LinkState (&sums)[Vectors]) const {
    const bool is_long = job_.incoming->further_rows().contains(~source);
    const double* const row = job_.source_row(source) + width() + col;
    for (int v = 0; v < Vectors; ++v) {
      const Reals term = is_long ? all(from_bits(nan_bits)) : read(row + v * lanes);
      LinkRule().add(sums[v], term, term, all_indices(0));
    }
  }

  template <int Vectors, class Read>
  HWY_INLINE void sum_vectors(Index target, Columns columns, const Read& read) const {
    const std::int32_t row = copy_.targets[target];
    const Index end = copy_.offsets[target + 1];
    Index at = copy_.offsets[target];
    Reals terms[Vectors];
    LinkState sums[Vectors];
    make_terms(at, columns.first, read, terms);
    for (int v = 0; v < Vectors; ++v) {
      Reals high = row >= 0 ? read(own_row(row) + columns.first + v * lanes) : all(-0.0);
      const Reals low = two_sum(high, terms[v]);
      sums[v] = {{high, low, hn::Sub(low, low)}};  // the bound is NaN if the sum is not finite
    }
    while (true) {
      if (HWY_UNLIKELY(copy_.links[at] == no_link)) {
        add_rest_of_partial(copy_.sources[at], columns.first, read, sums);
      }
      if (++at == end) {
        break;
      }
      make_terms(at, columns.first, read, terms);
      for (int v = 0; v < Vectors; ++v) {
        LinkRule().add(sums[v], terms[v], terms[v], all_indices(0));
      }
    }
    for (int v = 0; v < Vectors; ++v) {
      const Index shift = v * lanes;
      store(target, {columns.first + shift, columns.begin + shift, columns.end + shift}, sums[v]);
    }
  }

  HWY_INLINE void store(Index target, Columns columns, const LinkState& sum) const {
    const auto& [high, low, error_bound] = sum.words;
    const std::int32_t row = copy_.targets[target];
    if (HWY_LIKELY(row >= 0 && columns.end - columns.begin == lanes &&
                   hn::AllTrue(RealTag{}, hn::Eq(error_bound, all(0))))) {
      LinkRule().settle(sum, own_row(row) + columns.first, nullptr);
    } else {
      store_with_care(job_, target, columns, high, low, error_bound, guard_);
    }
  }

  const LinkSums& job_;
  LinkSums copy_;  ///< Its address is never passed on, so the compiler can keep it in registers.
  std::mutex& guard_;
  Index last_;
  const double* matrices_ = nullptr;
  Index matrix_stride_ = 0;
  Index matrix_size_ = 0;
};

template <Index Width>
void sum_targets_of_width(const LinkSums& job, Index first, Index end, std::mutex& guard) {
  const LinkSummer<Width> summer(job, guard);
  for (Index target = first; target < end; ++target) {
    summer.sum(target);
  }
}

}  // namespace

void sum_targets(const LinkSums& job, Index first, Index end, std::mutex& guard) {
  if (job.rows.cols() == lanes) {
    sum_targets_of_width<lanes>(job, first, end, guard);
  } else {
    sum_targets_of_width<0>(job, first, end, guard);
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
