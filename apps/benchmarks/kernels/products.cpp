#include <string>

#include <cblas.h>

#include <kinplace/kernels.hpp>

#include "contest.hpp"

namespace benchmark {
namespace {

using namespace kinplace;

void blas_gemm(int rows, int size, const double* a, const double* b, double* c,
               CBLAS_TRANSPOSE b_form = CblasNoTrans) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, b_form, rows, size, size, 1, a, size, b, size, 0, c,
              size);
}

void blas_gemm(int rows, int size, const float* a, const float* b, float* c) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, size, size, 1, a, size, b, size, 0,
              c, size);
}

template <class T>
void run_square(const std::string& name, int threads, const Limits& limits) {
  constexpr Index n = 2000;
  std::mt19937_64 random(1);
  const std::vector<double> drawn = random_values(2 * n * n, 0, random);
  const std::vector<T> a(drawn.begin(), drawn.begin() + n * n);
  const std::vector<T> b(drawn.begin() + n * n, drawn.end());
  std::vector<T> c(n * n);
  const Device device = Device::cpu(threads);
  openblas_set_num_threads(threads);
  run({.kernel = name,
       .peer = "OpenBLAS",
       .ours = [&] { gemm(device, row_major(a, n, n), row_major(b, n, n), row_major(c, n, n)); },
       .theirs = {[&] { blas_gemm(n, n, a.data(), b.data(), c.data()); }},
       .flops = 2.0 * n * n * n,
       .threads = threads,
       .peak_factor = 8.0 / sizeof(T)},
      limits);
}

/// Families of 1 to 8 rows, each multiplied by a 32 x 32 matrix.
class Families {
 public:
  Families(Index count, bool own_matrices) : own_matrices_(own_matrices) {
    std::mt19937_64 random(1);
    for (Index family = 0; family < count; ++family) {
      offsets_.push_back(offsets_.back() + std::uniform_int_distribution<Index>(1, 8)(random));
    }
    x_ = random_values(offsets_.back() * size, 0, random);
    y_.resize(x_.size());
    w_ = random_values((own_matrices ? count : 1) * size * size, 0, random);
  }

  void run_calls(bool transpose, const Limits& limits) {
    const Device device = Device::cpu(1);
    const Segments segments{offsets_};
    const auto x = row_major(x_, segments.positions(), size);
    const auto y = row_major(y_, segments.positions(), size);
    const Factors stored = own_matrices_ ? Factors::each(w_, segments.count(), size, size)
                                         : Factors::shared(row_major(w_, size, size));
    const Factors w = transpose ? transposed(stored) : stored;
    std::vector<Product<double>> products;
    products.reserve(segments.count());
    for (Index i = 0; i < segments.count(); ++i) {
      products.push_back({x.block(offsets_[i], 0, segments.size(i), size), w[i],
                          y.block(offsets_[i], 0, segments.size(i), size)});
    }
    const auto loop = [&] {
      for (Index i = 0; i < segments.count(); ++i) {
        blas_gemm(segments.size(i), size, &x(offsets_[i], 0), w[i].data(), &y(offsets_[i], 0),
                  transpose ? CblasTrans : CblasNoTrans);
      }
    };
    const std::string name = std::to_string(segments.count()) + " families, " +
                             (transpose ? "x·Wᵀ, " : "x·W, ") +
                             (own_matrices_ ? "a W each, " : "one W, ");
    const double flops = 2.0 * static_cast<double>(x_.size()) * size;
    run({name + "gemm_segments",
         "loop of dgemm",
         [&] { gemm_segments(device, x, segments, w, y); },
         {loop},
         0,
         flops},
        limits);
    run({name + "gemm_grouped",
         "loop of dgemm",
         [&] { gemm_grouped(device, products); },
         {loop},
         0,
         flops},
        limits);
  }

 private:
  static constexpr Index size = 32;

  bool own_matrices_;
  std::vector<Index> offsets_{0};
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<double> w_;
};

}  // namespace

void run_gemm(const Limits& limits) {
  run_square<double>("GEMM, n = 2000, 1 thread", 1, limits);
  run_square<double>("GEMM, n = 2000, 2 threads", 2, limits);
  run_square<float>("GEMM of floats, n = 2000, 1 thread", 1, limits);
}

void run_families(const Limits& limits) {
  openblas_set_num_threads(1);
  for (const bool own_matrices : {false, true}) {
    for (const Index count : {64, 30'000}) {  // in the cache, and far beyond it
      Families families(count, own_matrices);
      families.run_calls(true, limits);
      families.run_calls(false, limits);
    }
  }
}

}  // namespace benchmark
