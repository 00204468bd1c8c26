#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <kinplace/runtime.hpp>

#include "kernels/plain_simd.hpp"
#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

constexpr int values_per_rank = 10'000'000;

kinplace::Distribution unlinked_entities() {
  std::vector<kinplace::EntityId> ids(values_per_rank);
  std::iota(ids.begin(), ids.end(), kinplace::EntityId{my_rank()} * values_per_rank);
  return {MPI_COMM_WORLD, ids};
}

/// Returns random values of either sign, spread over 15 decades.
std::vector<double> mixed_values() {
  std::mt19937_64 random(my_rank());
  std::uniform_real_distribution<double> mantissa(-1, 1);
  std::uniform_int_distribution<int> exponent(-25, 24);
  std::vector<double> values(values_per_rank);
  std::ranges::generate(values, [&] { return std::ldexp(mantissa(random), exponent(random)); });
  return values;
}

}  // namespace

void run_totals() {
  kinplace::Distribution cells = unlinked_entities();
  cells.set_device(kinplace::Device::cpu(1));  // one thread, like the plain sum
  const std::vector<double> values = mixed_values();
  double total = 0;
  std::vector<std::function<void()>> contestants{
      [&] { total = cells.total(values, kinplace::Op::sum); },
      [&] { total = kinplace::exact_sum(MPI_COMM_WORLD, values); }};
  for (const auto& plain_sum : kinplace::detail::plain_sums(values)) {
    contestants.emplace_back([&, plain_sum] {
      plain_sum();
      MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    });
  }
  const std::vector<double> seconds = median_seconds(contestants, 41);
  const double plain = *std::min_element(seconds.begin() + 2, seconds.end());
  if (my_rank() == 0) {
    std::puts("| 10M values per rank | Exact, ms | Plain sum and MPI_Allreduce, ms | Ratio |");
    std::puts("|---|--:|--:|--:|");
    for (int i = 0; const char* name : {"Distribution::total", "exact_sum"}) {
      std::printf("| %s | %.3g | %.3g | %.2f |\n", name, seconds[i] * 1e3, plain * 1e3,
                  seconds[i] / plain);
      ++i;
    }
  }
}

}  // namespace benchmark
