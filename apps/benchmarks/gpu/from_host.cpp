// Compares the GPU with the CPU on data that starts and ends in host memory.
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <utility>

#include "measuring.hpp"

namespace kinplace::benchmark {
namespace {

constexpr Index width = 32;

/// Families of 1 to 16 children, whose rows are scattered at random.
struct Families {
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> rows;

  Families(Index children, std::mt19937_64& random) : rows(children) {
    while (offsets.back() < children) {
      offsets.push_back(std::min(children, offsets.back() + 1 + static_cast<Index>(random() % 16)));
    }
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::shuffle(rows, random);
  }

  [[nodiscard]] Segments segments() const { return {.offsets = offsets, .rows = rows}; }
  [[nodiscard]] std::string shape() const { return std::to_string(rows.size() >> 10) + "K x 32"; }
};

class Comparison {
 public:
  Comparison(Device cpu, Device gpu, const Sizes& sizes)
      : cpu_(std::move(cpu)), gpu_(std::move(gpu)), sizes_(sizes) {
    std::printf("\nFrom host memory, best of %-18d %9s %9s  %s\n", sizes.runs_from_host, "CPU ms",
                "GPU ms", "Results");
  }

  [[nodiscard]] Index square() const { return sizes_.side / 2; }
  [[nodiscard]] const Device& gpu() const { return gpu_; }

  /// Times `kernel(device, out)` on both devices, where `out` is a matrix of the given shape.
  template <class Kernel>
  void run(const std::string& name, GemmMode mode, Index rows, Index cols, const Kernel& kernel) {
    std::vector<double> on_cpu(rows * cols);
    std::vector<double> on_gpu(rows * cols);
    const double cpu_time = best_milliseconds(sizes_.runs_from_host,
                                              [&] { kernel(cpu_, row_major(on_cpu, rows, cols)); });
    const double gpu_time = best_milliseconds(sizes_.runs_from_host,
                                              [&] { kernel(gpu_, row_major(on_gpu, rows, cols)); });
    std::printf("%-44s %9.1f %9.1f  %s\n", name.c_str(), cpu_time, gpu_time,
                verdict(on_cpu, on_gpu, mode));
    std::fflush(stdout);
  }

  [[nodiscard]] bool all_agreed() const { return all_agreed_; }

 private:
  const char* verdict(std::span<const double> a, std::span<const double> b, GemmMode mode) {
    if (same_bits(a, b)) {
      return "same bits";
    }
    if (mode == GemmMode::vendor && within_roundoff(a, b, square())) {
      return "within roundoff";
    }
    all_agreed_ = false;
    return "DIFFERENT";
  }

  Device cpu_;
  Device gpu_;
  Sizes sizes_;
  bool all_agreed_ = true;
};

void compare_sums(Comparison& comparison, const Families& families, std::mt19937_64& random) {
  const Index children = std::ssize(families.rows);
  for (const int spread : {1, 1000}) {
    const std::vector<double> x = random_values(children * width, spread, random);
    const std::string kind = spread == 1 ? ", uniform" : ", 300 decades";
    const auto sum = [&](const Device& device, MatrixView<double> out) {
      out(0, 0) = reduce(device, x, Op::sum);
    };
    comparison.run("sum of " + families.shape() + kind, GemmMode::reproducible, 1, 1, sum);
    for (const Pinning use : {Pinning::direct_copy, Pinning::zero_copy}) {
      const PinnedMemory pinned(comparison.gpu(), x, use);
      comparison.run(use == Pinning::zero_copy ? "  zero-copy" : "  pinned", GemmMode::reproducible,
                     1, 1, sum);
    }
    comparison.run(
        families.shape() + " by family" + kind, GemmMode::reproducible, families.segments().count(),
        width, [&](const Device& device, MatrixView<double> out) {
          reduce_segments(device, row_major(x, children, width), families.segments(), Op::sum, out);
        });
  }
}

void compare_products(Comparison& comparison, const Families& families, std::mt19937_64& random) {
  const Index children = std::ssize(families.rows);
  const Index square = comparison.square();
  const Index parents = families.segments().count();
  const std::vector<double> x = random_values(children * width, 1, random);
  const std::vector<double> w = random_values(parents * width * width, 1, random);
  const auto a = row_major(std::span(x).first(square * square), square, square);
  const auto b = row_major(std::span(x).last(square * square), square, square);
  for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
    const std::string kind = mode == GemmMode::vendor ? ", vendor" : ", reproducible";
    comparison.run(
        "GEMM, n = " + std::to_string(square) + kind, mode, square, square,
        [&](const Device& device, MatrixView<double> out) { gemm(device, a, b, out, {mode}); });
    comparison.run(families.shape() + ", a W per parent" + kind, mode, parents, width,
                   [&](const Device& device, MatrixView<double> out) {
                     reduce_segments(device, row_major(x, children, width), families.segments(),
                                     transposed(Factors::each(w, parents, width, width)), Op::sum,
                                     out, {mode});
                   });
  }
}

}  // namespace

bool compare_from_host(const Device& cpu, const Device& gpu, const Sizes& sizes) {
  Comparison comparison(cpu, gpu, sizes);
  std::mt19937_64 random(1);
  const Families families(sizes.values / width, random);
  compare_sums(comparison, families, random);
  compare_products(comparison, families, random);
  return comparison.all_agreed();
}

}  // namespace kinplace::benchmark
