// Times the kernels on the GPU beside the CPU, from host memory to host memory, and compares their
// results. It takes no arguments.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <kinplace/kernels.hpp>

namespace {

using namespace kinplace;

constexpr Index children = Index{1} << 20;
constexpr Index width = 32;
constexpr Index square = 2048;

template <class Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Within ±1, each divided by a power of two below 2^`spread`.
std::vector<double> random_values(Index count, int spread, std::mt19937_64& random) {
  std::uniform_real_distribution<double> mantissa(-1.0, 1.0);
  std::vector<double> values(count);
  for (double& value : values) {
    value = mantissa(random);
    value = std::ldexp(value, -static_cast<int>(random() % spread));
  }
  return values;
}

/// Families of 1 to 16 children, whose rows lie anywhere.
struct Families {
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> rows = std::vector<std::int32_t>(children);

  explicit Families(std::mt19937_64& random) {
    while (offsets.back() < children) {
      offsets.push_back(std::min(children, offsets.back() + 1 + static_cast<Index>(random() % 16)));
    }
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::shuffle(rows, random);
  }

  [[nodiscard]] Segments segments() const { return {.offsets = offsets, .rows = rows}; }
};

class Comparison {
 public:
  Comparison() {
    std::printf("CPU: %s\nGPU: %s\n", cpu_.description().c_str(), gpu_.description().c_str());
    std::printf("Opening the GPU again, with its self-check: %.1f ms\n\n",
                milliseconds([] { Device::cuda(); }));
    std::printf("%-44s %9s %9s  %s\n", "Best of 3", "CPU ms", "GPU ms", "Results");
  }

  /// `kernel(device, out)` fills a matrix of the given shape.
  template <class Kernel>
  void run(const std::string& name, GemmMode mode, Index rows, Index cols, const Kernel& kernel) {
    std::vector<double> on_cpu(rows * cols);
    std::vector<double> on_gpu(rows * cols);
    const double cpu_time = best_time([&] { kernel(cpu_, row_major(on_cpu, rows, cols)); });
    const double gpu_time = best_time([&] { kernel(gpu_, row_major(on_gpu, rows, cols)); });
    std::printf("%-44s %9.1f %9.1f  %s\n", name.c_str(), cpu_time, gpu_time,
                verdict(on_cpu, on_gpu, mode));
    std::fflush(stdout);
  }

  [[nodiscard]] bool all_agreed() const { return all_agreed_; }

 private:
  template <class Work>
  static double best_time(const Work& work) {
    return std::min({milliseconds(work), milliseconds(work), milliseconds(work)});
  }

  const char* verdict(std::span<const double> a, std::span<const double> b, GemmMode mode) {
    if (std::memcmp(a.data(), b.data(), a.size_bytes()) == 0) {
      return "same bits";
    }
    // No element here is a sum of more than `square` products, each at most 1.
    constexpr double tolerance = std::numeric_limits<double>::epsilon() * square * square;
    const auto close = [](double x, double y) { return std::abs(x - y) <= tolerance; };
    if (mode == GemmMode::vendor && std::ranges::equal(a, b, close)) {
      return "within roundoff";
    }
    all_agreed_ = false;
    return "DIFFERENT";
  }

  Device cpu_ = Device::cpu();
  Device gpu_ = Device::cuda();
  bool all_agreed_ = true;
};

void compare_sums(Comparison& comparison, const Families& families, std::mt19937_64& random) {
  for (const int spread : {1, 1000}) {
    const std::vector<double> x = random_values(children * width, spread, random);
    const std::string kind = spread == 1 ? ", uniform" : ", 300 decades";
    comparison.run("sum of 32M values" + kind, GemmMode::reproducible, 1, 1,
                   [&](const Device& device, MatrixView<double> out) {
                     out(0, 0) = reduce(device, x, Op::sum);
                   });
    comparison.run("1M x 32 by family" + kind, GemmMode::reproducible, families.segments().count(),
                   width, [&](const Device& device, MatrixView<double> out) {
                     reduce_segments(device, row_major(x, children, width), families.segments(),
                                     Op::sum, out);
                   });
  }
}

void compare_products(Comparison& comparison, const Families& families, std::mt19937_64& random) {
  const Index parents = families.segments().count();
  const std::vector<double> x = random_values(children * width, 1, random);
  const std::vector<double> w = random_values(parents * width * width, 1, random);
  const auto a = row_major(std::span(x).first(square * square), square, square);
  const auto b = row_major(std::span(x).last(square * square), square, square);
  for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
    const std::string kind = mode == GemmMode::vendor ? ", vendor" : ", reproducible";
    comparison.run(
        "GEMM, n = 2048" + kind, mode, square, square,
        [&](const Device& device, MatrixView<double> out) { gemm(device, a, b, out, {mode}); });
    comparison.run("1M x 32, a matrix per parent" + kind, mode, parents, width,
                   [&](const Device& device, MatrixView<double> out) {
                     reduce_segments(device, row_major(x, children, width), families.segments(),
                                     transposed(Factors::each(w, parents, width, width)), Op::sum,
                                     out, {mode});
                   });
  }
}

}  // namespace

int main() {
  try {
    Comparison comparison;
    std::mt19937_64 random(1);
    const Families families(random);
    compare_sums(comparison, families, random);
    compare_products(comparison, families, random);
    return comparison.all_agreed() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu-benchmark: %s\n", error.what());
    return 1;
  }
}
