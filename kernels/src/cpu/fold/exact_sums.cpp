#include "cpu/fold/exact_sums.hpp"

#include <mutex>
#include <vector>

#include "cpu/fold/terms.hpp"
#include "exact/accumulators.hpp"

namespace kinplace::detail {
namespace {

/// Adds mantissas in a bin for each sign and exponent, with no shifts, and passes them on to a
/// LongSum when a bin overflows. From Neal, Fast exact summation using small and large
/// superaccumulators.
class Bins {
 public:
  static constexpr Index count = 4096;

  explicit Bins(LongSum& sum) : sum_(sum), bins_(count) {}

  template <class Term>
  void add(Index terms, Term term) {
    constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52;
    std::uint64_t* bins = bins_.data();
#pragma GCC unroll 4
    for (Index i = 0; i < terms; ++i) {
      const std::uint64_t bits = to_bits(term(i));
      const std::uint64_t bin = bits >> 52;
      const std::uint64_t mantissa = (bits & (leading_bit - 1)) | leading_bit;
      if (((bin + 1) & 0x7fe) == 0) [[unlikely]] {  // not a normal number
        add_directly(bits);
      } else if (__builtin_add_overflow(bins[bin], mantissa, &bins[bin])) [[unlikely]] {
        pass_on(bin, 1, 64);
      }
    }
  }

  void empty() {
    for (std::uint64_t bin = 0; bin < count; ++bin) {
      if (bins_[bin] != 0) {
        pass_on(bin, bins_[bin], 0);
      }
    }
  }

 private:
  [[gnu::noinline]] void add_directly(std::uint64_t bits) { sum_.add(from_bits(bits)); }

  [[gnu::noinline]] void pass_on(std::uint64_t bin, std::uint64_t units, int shift) {
    sum_.add_scaled(units, static_cast<int>(bin & 0x7ff) - 1075 + shift, bin > 0x7ff);
  }

  LongSum& sum_;
  std::vector<std::uint64_t> bins_;
};

constexpr Index piece_size = 1 << 20;

template <class T, bool IsDot>
void add_piece(ExactSum<T, IsDot>& sum, Terms<T>& terms, Index col, Index begin, Index end) {
  constexpr bool terms_are_doubles =
      std::is_same_v<T, float> || (std::is_same_v<T, double> && !IsDot);
  if constexpr (terms_are_doubles) {
    if (end - begin >= Bins::count) {
      Bins bins(sum.digits());
      terms.for_each_run(col, begin, end, [&](Run<T> run) {
        bins.add(run.count, [run](Index i) {
          __builtin_prefetch(run.x + i + 512);
          return IsDot ? double{run.x[i]} * run.y[i] : double{run.x[i]};
        });
      });
      bins.empty();
      return;
    }
  }
  terms.for_each_run(col, begin, end, [&](Run<T> run) {
    for (Index i = 0; i < run.count; ++i) {
      if constexpr (IsDot) {
        sum.add_product(run.x[i], run.y[i]);
      } else {
        sum.add(run.x[i]);
      }
    }
  });
}

template <class T, bool IsDot>
T add_up(const Fold<T>& job, Index segment, Index col, const Workers& workers) {
  const Index begin = job.segments.offsets[segment];
  const Index end = job.segments.offsets[segment + 1];
  ExactSum<T, IsDot> total;
  if (end - begin <= piece_size) {
    Terms<T> terms(job);
    add_piece(total, terms, col, begin, end);
  } else {
    std::mutex guard;
    workers.share(divide_up(end - begin, piece_size), [&](int /*thread*/, WorkQueue& queue) {
      ExactSum<T, IsDot> sum;
      Terms<T> terms(job);
      while (const auto piece = queue.take()) {
        const Index first = begin + *piece * piece_size;
        add_piece(sum, terms, col, first, std::min(first + piece_size, end));
      }
      const std::scoped_lock lock(guard);
      total.merge(sum);
    });
  }
  if (!total.fits()) {
    throw_overflow(segment, col);
  }
  return total.value();
}

}  // namespace

template <class T>
T exact_sum(const Fold<T>& job, Index segment, Index col, const Workers& workers) {
  return job.op == FoldOp::dot ? add_up<T, true>(job, segment, col, workers)
                               : add_up<T, false>(job, segment, col, workers);
}

template float exact_sum(const Fold<float>&, Index, Index, const Workers&);
template double exact_sum(const Fold<double>&, Index, Index, const Workers&);
template std::int64_t exact_sum(const Fold<std::int64_t>&, Index, Index, const Workers&);

}  // namespace kinplace::detail
