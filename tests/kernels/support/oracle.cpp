#include "kernels/support/oracle.hpp"

#include <cmath>
#include <limits>

#include <mpfr.h>

namespace kinplace::test::oracle {
namespace {

using Limits = std::numeric_limits<double>;

/// This many bits hold any sum of doubles, and any product plus a double, without rounding.
constexpr mpfr_prec_t exact_precision = 4400;

class Real {
 public:
  explicit Real(mpfr_prec_t precision) { mpfr_init2(value_, precision); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }

  mpfr_ptr set(double value) {
    mpfr_set_d(value_, value, MPFR_RNDN);
    return value_;
  }

  [[nodiscard]] double rounded() const {
    return mpfr_nan_p(value_) ? Limits::quiet_NaN() : mpfr_get_d(value_, MPFR_RNDN);
  }

 private:
  mpfr_t value_;
};

void add_up(std::span<const double> values, Real& sum) {
  Real term(Limits::digits);
  sum.set(-0.0);
  for (const double value : values) {
    mpfr_add(sum.get(), sum.get(), term.set(value), MPFR_RNDN);
  }
}

bool is_below(double a, double b) {
  return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
}

double extreme(std::span<const double> values, Op op) {
  double best = op == Op::min ? Limits::infinity() : -Limits::infinity();
  for (const double value : values) {
    if (std::isnan(value)) {
      return Limits::quiet_NaN();
    }
    if (op == Op::min ? is_below(value, best) : is_below(best, value)) {
      best = value;
    }
  }
  return best;
}

class MultiplyAdd {
 public:
  double operator()(double a, double b, double c) {
    mpfr_fma(short_.get(), a_.set(a), b_.set(b), c_.set(c), MPFR_RNDN);
    if (const double result = short_.rounded(); std::abs(result) > Limits::min()) {
      return result;
    }
    // A subnormal has fewer bits, so rounding to 53 bits first would round it twice.
    mpfr_fma(exact_.get(), a_.get(), b_.get(), c_.get(), MPFR_RNDN);
    return exact_.rounded();
  }

 private:
  Real a_{Limits::digits};
  Real b_{Limits::digits};
  Real c_{Limits::digits};
  Real short_{Limits::digits};
  Real exact_{exact_precision};
};

/// Fills a row for each position with `element(segment, row of x, column)`.
template <class Element>
Matrix by_position(const detail::SegmentRows& rows, Element element) {
  const Segments& segments = rows.segments;
  Matrix result(segments.positions(), rows.width());
  for (Index segment = 0; segment < segments.count(); ++segment) {
    for (Index at = segments.offsets[segment]; at < segments.offsets[segment + 1]; ++at) {
      for (Index col = 0; col < rows.width(); ++col) {
        result(at, col) = element(segment, segments.row(at), col);
      }
    }
  }
  return result;
}

}  // namespace

double combine(std::span<const double> values, Op op) {
  if (op == Op::min || op == Op::max) {
    return extreme(values, op);
  }
  Real sum(exact_precision);
  add_up(values, sum);
  return sum.rounded();
}

double reduce(std::span<const double> values, Op op) {
  const double combined = combine(values, op);
  if (op == Op::mean) {
    const double mean = combined / static_cast<double>(values.size());
    return std::isnan(mean) ? Limits::quiet_NaN() : mean;
  }
  return op == Op::sum && values.empty() ? 0.0 : combined;
}

template <class T>
std::optional<T> dot(const std::vector<T>& x, const std::vector<T>& y) {
  Real sum(exact_precision);
  Real a(128);
  Real b(64);
  sum.set(x.empty() ? 0.0 : -0.0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if constexpr (std::is_integral_v<T>) {
      mpfr_set_si(a.get(), x[i], MPFR_RNDN);
      mpfr_mul_si(a.get(), a.get(), y[i], MPFR_RNDN);
    } else {
      mpfr_mul(a.get(), a.set(x[i]), b.set(y[i]), MPFR_RNDN);
    }
    mpfr_add(sum.get(), sum.get(), a.get(), MPFR_RNDN);
  }
  if constexpr (std::is_integral_v<T>) {
    return mpfr_fits_slong_p(sum.get(), MPFR_RNDN) != 0
               ? std::optional(mpfr_get_si(sum.get(), MPFR_RNDN))
               : std::nullopt;
  } else if (mpfr_nan_p(sum.get())) {
    return std::numeric_limits<T>::quiet_NaN();
  } else {
    return std::is_same_v<T, float> ? mpfr_get_flt(sum.get(), MPFR_RNDN) : sum.rounded();
  }
}

template std::optional<float> dot(const std::vector<float>&, const std::vector<float>&);
template std::optional<double> dot(const std::vector<double>&, const std::vector<double>&);
template std::optional<Index> dot(const std::vector<Index>&, const std::vector<Index>&);

bool interchangeable(std::span<const double> a, std::span<const double> b, Op op) {
  if (!same_bits(combine(a, op), combine(b, op))) {
    return false;
  }
  if (op != Op::sum) {
    return true;
  }
  Real sum_a(exact_precision);
  Real sum_b(exact_precision);
  add_up(a, sum_a);
  add_up(b, sum_b);
  return mpfr_nan_p(sum_a.get()) || mpfr_equal_p(sum_a.get(), sum_b.get()) != 0;
}

Matrix position_rows(const detail::SegmentRows& rows) {
  MultiplyAdd multiply_add;
  return by_position(rows, [&](Index segment, Index row, Index col) {
    if (!rows.times) {
      return rows.x(row, col);
    }
    const auto factor = (*rows.times)[segment];
    double chain = 0.0;
    for (Index k = 0; k < factor.rows(); ++k) {
      chain = multiply_add(rows.x(row, k), factor(k, col), chain);
    }
    return chain;
  });
}

// Either result is within gamma_k |a|.|b| of the true one (Higham, Accuracy and Stability of
// Numerical Algorithms, section 3.1), and epsilon is twice the roundoff.
Matrix product_tolerance(const detail::SegmentRows& rows) {
  return by_position(rows, [&](Index segment, Index row, Index col) {
    const auto factor = (*rows.times)[segment];
    double magnitude = 0.0;
    for (Index k = 0; k < factor.rows(); ++k) {
      magnitude += std::abs(rows.x(row, k) * factor(k, col));
    }
    return static_cast<double>(factor.rows() + 2) * Limits::epsilon() * magnitude;
  });
}

std::vector<double> column(const Matrix& rows, Index begin, Index end, Index col) {
  std::vector<double> values;
  values.reserve(end - begin);
  for (Index row = begin; row < end; ++row) {
    values.push_back(rows(row, col));
  }
  return values;
}

Matrix reduce_segments(const Matrix& rows, std::span<const Index> offsets, Op op) {
  Matrix result(Segments{.offsets = offsets}.count(), rows.cols());
  for (Index segment = 0; segment < result.rows(); ++segment) {
    for (Index col = 0; col < result.cols(); ++col) {
      result(segment, col) = reduce(column(rows, offsets[segment], offsets[segment + 1], col), op);
    }
  }
  return result;
}

}  // namespace kinplace::test::oracle
