// Runs the reproducible kernels on seeded inputs, and prints the bytes of each result on one line,
// so that two platforms can be compared with diff. The device's description goes to stderr.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include <kinplace/kernels.hpp>

namespace kinplace::test {
namespace {

// No size is a multiple of a vector's lanes or of a tile.
constexpr Index rows = 203;
constexpr Index cols = 19;
constexpr Index width = 37;

/// The range of the values' exponents, as fractions of the type's largest exponent.
struct Magnitudes {
  const char* name;
  double least;
  double most;
  bool has_non_finite = false;
};

constexpr Magnitudes all_magnitudes[]{{"plain", 0, 0.002},         {"spread", -0.1, 0.1},
                                      {"wide", -0.49, 0.49},       {"huge", 0.99, 1},
                                      {"subnormal", -1.05, -0.99}, {"non-finite", 0, 0.002, true}};

/// The standard fixes the engine's output but not the distributions', so none of those is used.
template <class T>
std::vector<T> draw(Index count, const Magnitudes& magnitudes, std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  const auto least = static_cast<int>(magnitudes.least * (Limits::max_exponent - 1));
  const auto most = static_cast<int>(magnitudes.most * (Limits::max_exponent - 1));
  const T rare[]{0, Limits::infinity(), Limits::quiet_NaN()};
  std::vector<T> values(count);
  for (T& value : values) {
    const T mantissa = std::ldexp(static_cast<T>(random() >> 11), -53);
    value = std::ldexp(mantissa, least + static_cast<int>(random() % (most - least + 1)));
    if (random() % 100 == 0) {
      value = rare[magnitudes.has_non_finite ? random() % 3 : 0];
    }
    value = random() % 2 == 0 ? value : -value;
  }
  return values;
}

template <class T>
void print(const char* kernel, const Magnitudes& magnitudes, const std::vector<T>& results) {
  std::printf("%s of %s values: ", kernel, magnitudes.name);
  for (const std::byte byte : std::as_bytes(std::span(results))) {
    std::printf("%02x", static_cast<unsigned>(byte));
  }
  std::printf("\n");
}

template <class T>
void print_reductions(const Device& device, const Magnitudes& magnitudes, const Segments& segments,
                      std::mt19937_64& random) {
  const std::vector<T> x = draw<T>(rows * cols, magnitudes, random);
  const std::vector<T> y = draw<T>(rows * cols, magnitudes, random);
  const auto matrix = row_major(x, rows, cols);
  std::vector<T> of_rows(rows);
  std::vector<T> of_segments(segments.count() * cols);
  const auto by_segment = row_major(of_segments, segments.count(), cols);
  for (const Op op : {Op::sum, Op::min, Op::max, Op::mean}) {
    print("reduce", magnitudes, std::vector{reduce(device, x, op)});
    reduce(device, matrix, Each::row, op, of_rows);
    print("reduce by row", magnitudes, of_rows);
    reduce(device, matrix, segments, op, by_segment);
    print("reduce by segment", magnitudes, of_segments);
  }
  print("dot", magnitudes, std::vector{dot(device, x, y)});
  dot(device, matrix, row_major(y, rows, cols), segments, by_segment);
  print("dot by segment", magnitudes, of_segments);
  print("argmin and argmax", magnitudes, std::vector{argmin(device, x), argmax(device, x)});
}

template <class T>
void print_gemm(const Device& device, const Magnitudes& magnitudes, std::mt19937_64& random) {
  const std::vector<T> a = draw<T>(rows * cols, magnitudes, random);
  const std::vector<T> b = draw<T>(cols * width, all_magnitudes[0], random);
  std::vector<T> c = draw<T>(rows * width, magnitudes, random);
  gemm(device, 0.3F, row_major(a, rows, cols), column_major(b, cols, width), -0.7F,
       row_major(c, rows, width));
  print("gemm", magnitudes, c);
}

void print_reduced_products(const Device& device, const Magnitudes& magnitudes,
                            const Segments& segments, std::mt19937_64& random) {
  const Index count = segments.count();
  const auto x = draw<double>(rows * cols, magnitudes, random);
  const auto factors = draw<double>(count * cols * width, all_magnitudes[0], random);
  std::vector<double> out(count * width);
  for (const Op op : {Op::sum, Op::min, Op::max, Op::mean}) {
    reduce_segments(device, row_major(x, rows, cols), segments,
                    Factors::each(factors, count, cols, width), op, row_major(out, count, width));
    print("reduce_segments", magnitudes, out);
  }
}

void print_all() {
  const Device device = Device::cpu(2);
  std::fprintf(stderr, "%s\n", device.description().c_str());
  const std::vector<Index> offsets{0, 0, 1, 3, 6, 13, 46, rows};
  const Segments segments{.offsets = offsets};
  std::mt19937_64 random(1);
  for (const Magnitudes& magnitudes : all_magnitudes) {
    print_reductions<double>(device, magnitudes, segments, random);
    print_reductions<float>(device, magnitudes, segments, random);
    print_gemm<double>(device, magnitudes, random);
    print_gemm<float>(device, magnitudes, random);
    print_reduced_products(device, magnitudes, segments, random);
  }
}

}  // namespace
}  // namespace kinplace::test

int main() try { kinplace::test::print_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
