#include "cuda/host/self_check.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include <kinplace/kernels.hpp>

#include "kernels/resident_lists.hpp"
#include "kernels/subtrees/card_table.hpp"
#include "kernels/subtrees/range_table.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Returns values with full mantissas and both signs, so that any wrong rounding shows.
template <class T>
std::vector<T> irregular_values(Index count) {
  std::vector<T> values(count);
  for (Index i = 0; i < count; ++i) {
    values[i] = static_cast<T>((i % 19 - 9) * 1000) / static_cast<T>(i % 23 + 3);
  }
  return values;
}

/// Returns whether compute(device, out) fills `count` elements with the reference back end's bits.
template <class T, class Compute>
bool agrees(const Device& device, Index count, Compute compute) {
  std::vector<T> found(count);
  std::vector<T> expected(count);
  compute(device, std::span(found));
  compute(reference_device(), std::span(expected));
  return std::memcmp(found.data(), expected.data(), count * sizeof(T)) == 0;
}

void require(bool agreed, const std::string& name, const std::string& what) {
  if (!agreed) {
    throw DeviceError(
        name + " failed its self-check; its " + what +
        " differ from the CPU's; have the card and its driver checked, or use the CPU");
  }
}

template <class T>
void check_reductions(const Device& device) {
  const std::vector<T> x = irregular_values<T>(1100);
  const auto all = [&](const Device& on, std::span<T> out) {
    out[0] = reduce(on, x, Op::sum);
    out[1] = dot(on, x, x);
    out[2] = reduce(on, x, Op::min);
    out[3] = static_cast<T>(argmax(on, x));
  };
  require(agrees<T>(device, 4, all), device.description(), "reductions");
}

/// Checks sums and dots that span more bits than two doubles hold, and cancel to a subnormal.
template <class T>
void check_long_sums(const Device& device) {
  constexpr std::array<T, 7> x{0x1p120,  0x1p60,  1, 50 * std::numeric_limits<T>::denorm_min(),
                               -0x1p120, -0x1p60, -1};
  constexpr std::array<T, 7> y{3, 3, 3, 3, 3, 3, 3};
  const auto all = [&](const Device& on, std::span<T> out) {
    out[0] = dot(on, x, y);
    Buffer<T> mean(on, 1);
    reduce(on, x, Each::column, Op::mean, mean.view());
    mean.copy_to(out.last(1));
  };
  require(agrees<T>(device, 2, all), device.description(), "long sums");
}

/// Checks a product whose inner size exceeds one slab; 48 rows reach the tile kernel. Rows 0 to 2
/// produce subnormals, underflow to zeros of either sign, and overflow on the way.
template <class T>
bool product_agrees(const Device& device, Index rows) {
  constexpr Index inner = 17;
  constexpr Index cols = 33;
  std::vector<T> a = irregular_values<T>(rows * inner);
  std::vector<T> b = irregular_values<T>(inner * cols);
  using Limits = std::numeric_limits<T>;
  for (Index k = 0; k < inner; ++k) {
    a[k] *= Limits::min() / 0x1p20F;
    a[inner + k] = Limits::denorm_min();
    a[2 * inner + k] *= Limits::max() / 0x1p20F;
    b[k * cols] = -0.25;
    b[k * cols + 1] = 0.25;
  }
  return agrees<T>(device, rows * cols, [&](const Device& on, std::span<T> out) {
    gemm(on, 1, row_major(a, rows, inner), row_major(b, inner, cols), 0,
         row_major(out, rows, cols));
  });
}

void check_families(const Device& device) {
  constexpr std::array<Index, 3> offsets{0, 3, 4};
  constexpr Index size = 3;
  const std::vector<double> values = irregular_values<double>(2 * size * size);
  const auto x = row_major(values, 2 * size, size);
  const Factors factors = Factors::each(values, 2, size, size);
  const auto all = [&](const Device& on, std::span<double> out) {
    const auto rows = row_major(out, 8, size);
    gemm_segments(on, x, {offsets}, factors, rows.block(0, 0, 4, size));
    reduce_segments(on, x, {offsets}, factors, Op::sum, rows.block(4, 0, 2, size));
    reduce_segments(on, x, {offsets}, factors, Op::max, rows.block(6, 0, 2, size));
  };
  require(agrees<double>(device, 8 * size, all), device.description(), "products by family");
}

template <class T>
void check_floating_point(const Device& device) {
  check_reductions<T>(device);
  check_long_sums<T>(device);
  require(product_agrees<T>(device, 3) && product_agrees<T>(device, 48), device.description(),
          "products");
}

template <class T>
bool cublas_agrees(const Device& device) {
  constexpr Index size = 32;
  std::vector<T> a(size * size);
  std::vector<T> b(size * size);
  for (Index i = 0; i < size * size; ++i) {
    a[i] = static_cast<T>(8193 + 2 * (i % 37));  // 14 bits, where TF32 keeps 11
    b[i] = static_cast<T>(i % 7 - 3);
  }
  a[0] = -std::numeric_limits<T>::quiet_NaN();
  return agrees<T>(device, 2 * size * size, [&](const Device& on, std::span<T> out) {
    const auto left = row_major(a, size, size);
    const auto c = row_major(out, 2 * size, size);
    const std::array<Product<T>, 2> parts{
        {{left.block(0, 0, 5, size), column_major(b, size, size), c.block(0, 0, 5, size), 2},
         {left.block(5, 0, 9, size), row_major(b, size, size), c.block(5, 0, 9, size), 1}}};
    gemm_grouped(on, parts, {GemmMode::vendor});
    gemm(on, 1, left, row_major(b, size, size), 0, c.block(size, 0, size, size),
         {GemmMode::vendor});
  });
}

/// Sums a column as a range, by a code that is fitted to them.
void sum_as_range(ResidentKernels& card, const NumberRows& x, ByteRows out) {
  IntegerCode<double> fitted(Op::sum, {});
  std::ranges::copy(card.find_bounds(x, false), fitted.bounds().begin());
  const WordCode code = fitted.layout();
  const std::array ends{0, static_cast<std::int32_t>(x.rows)};
  const CardArray<std::int32_t> offsets(card, ends, CardMemory::scratch);
  const CardTable table(card, {code, {x.bytes, x.type, 1, 1}, nullptr, offsets.data()});
  const CardArray<Index> words = table.combine(CardRanges(card, std::array{RowRange{0, 1}}));
  card.decode({code, words.data(), nullptr, {out, x.type, 1, 1}});
}

/// Checks a list that needs a long sum, and a sparse row and an update whose results depend on
/// which products are rounded.
bool lists_agree(ResidentKernels& card) {
  constexpr double near_one = 1 + 0x1p-30;
  std::array values{0x1p120, 1.0, 0x1p-60, -0x1p120, -1.0, near_one, 0.0, 0.0, -1 - 0x1p-29};
  const CardArray<double> numbers(card, values, CardMemory::scratch);
  // The sparse row's result, its first entry and its end, and its two columns.
  const CardArray<std::int32_t> integers(card, std::array{7, 0, 2, 1, 5}, CardMemory::scratch);
  const ByteRows rows{reinterpret_cast<std::byte*>(numbers.data()), sizeof(double), 0};
  const auto list = card.lists().keep({{0, 1}, {6}, {0, 5}, {0, 1, 2, 3, 4}, {}});
  list->round(0, 1, Op::sum, {.width = 1, .terms = rows, .results = rows});
  card.lists().multiply({Number::float64, 1, 1, integers.data(), integers.data() + 1,
                         integers.data() + 3, numbers.data() + 4, false, rows, rows});
  card.lists().update({1, numbers.data() + 5, numbers.data() + 8, numbers.data() + 8, near_one, 1});
  card.download(std::as_writable_bytes(std::span(values)), numbers.data());
  return values[6] == 0x1p-60 && values[7] == 0x1p-29 + 0x1p-60 && values[8] == 0;
}

}  // namespace

void check_resident(ResidentKernels& card, const std::string& name) {
  // The sum is too long for one piece, and too wide for two doubles. Its first element is copied
  // by one kernel, and the others by another.
  constexpr Index size = sizeof(double);
  std::array<double, 300> values{0x1p120, 0x1p60, 1, 0x1p-60};
  std::transform(values.begin(), values.begin() + 3, values.rbegin(), std::negate());
  const Index count = std::ssize(values);
  const CardArray<double> given(card, values, CardMemory::scratch);
  const CardArray<double> work(card, count + 3);
  const auto from = [](const CardArray<double>& array, Index first) {
    return ByteRows{reinterpret_cast<std::byte*>(array.data() + first), size, size};
  };
  card.clear(work.data(), work.size() * size);
  card.copy_rows({from(given, 0), nullptr, from(work, 0), nullptr, 1, 1, size});
  card.copy_runs(from(work, 1).data, from(given, 0).data, std::array{ByteRun{size, count * size}});
  const auto all = card.keep_segments({std::array{Index{0}, count}}, std::array{0});
  (void)all->reduce({Op::sum, Number::float64, 1, from(work, 0), from(work, count)});
  (void)all->reduce({Op::max, Number::float64, 1, from(work, 0), from(work, count + 1)});
  sum_as_range(card, {from(work, 0), Number::float64, count, 1}, from(work, count + 2));
  std::array<double, 3> found{};
  card.download(std::as_writable_bytes(std::span(found)), work.data() + count);
  require(found == std::array{0x1p-60, 0x1p120, 0x1p-60}, name, "reductions of resident rows");
  require(lists_agree(card), name, "sweeps or sparse products");
}

void self_check(const Device& device) {
  check_floating_point<float>(device);
  check_floating_point<double>(device);
  check_reductions<std::int64_t>(device);
  check_families(device);
}

bool tiles_give_the_chain(const Device& device) {
  return product_agrees<double>(device, 48);
}

void check_cublas(const Device& device) {
  if (!cublas_agrees<float>(device) || !cublas_agrees<double>(device)) {
    throw DeviceError("cuBLAS failed its self-check on " + device.description() +
                      "; use the reproducible product, or use the CPU");
  }
}

}  // namespace kinplace::detail::cuda
