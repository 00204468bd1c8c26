#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include <gmock/gmock.h>

#include <kinplace/partition/errors.hpp>

#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "linpack/capacity.hpp"
#include "linpack/steps.hpp"
#include "runtime/world.hpp"

namespace kinplace::test {
namespace {

using namespace app;

namespace hpl = linpack;

/// Returns the process grids to test for this many ranks. With seven, some ranks stay idle.
std::vector<std::pair<int, int>> grids_to_try() {
  switch (world_size()) {
    case 1:
      return {{1, 1}};
    case 2:
    case 3:
      return {{1, world_size()}, {world_size(), 1}};
    default:
      return {{2, 2}, {2, world_size() / 2}};
  }
}

/// Returns the result of textbook Gaussian elimination with partial pivoting. b is the last column.
std::vector<std::vector<long double>> eliminated_system(Index n) {
  std::vector<std::vector<long double>> rows(n, std::vector<long double>(n + 1));
  for (Index at = 0; at < n * (n + 1); ++at) {
    rows[at % n][at / n] = hpl::system_element(at % n, at / n);
  }
  for (Index k = 0; k < n; ++k) {
    const auto magnitude = [k](const auto& row) { return std::abs(row[k]); };
    rows[k].swap(*std::ranges::max_element(rows.begin() + k, rows.end(), {}, magnitude));
    for (Index row = k + 1; row < n; ++row) {
      for (Index col = n; col >= k; --col) {
        rows[row][col] -= rows[row][k] / rows[k][k] * rows[k][col];
      }
    }
  }
  return rows;
}

/// Compares U with the textbook result. A single different pivot would change its leading digits.
void expect_textbook_factor(hpl::Part& part) {
  const hpl::Layout& layout = part.layout;
  const auto expected = eliminated_system(layout.n);
  const std::vector<double> found = part.elements.to_vector();
  Index wrong = 0;
  for (Index i = 0; i < layout.height(); ++i) {
    const Index row = layout.rows.global(i);
    for (Index j = layout.cols.before(row); j < layout.width(); ++j) {
      const double own = found[i * part.matrix().row_stride() + j];
      wrong += std::abs(own - expected[row][layout.cols.global(j)]) < 1e-10 ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0);
}

class Linpack : public testing::Test {
 protected:
  /// Runs one problem, and calls `inspect` on the factors before the back substitution.
  LinpackRun solve(const Device& device, const hpl::Problem& problem,
                   const std::function<void(hpl::Part&)>& inspect) {
    const auto& [n, block, p, q] = problem.sizes;
    SCOPED_TRACE(testing::Message() << "N " << n << ", NB " << block << ", " << p << "x" << q);
    return hpl::timed_run(world, device, problem, [&](std::string_view step, hpl::Part* part) {
      if (step == "solve") {
        inspect(*part);
      }
    });
  }

  void expect_passes(const Device& device, const hpl::Problem& problem) {
    const LinpackRun run = solve(device, problem, expect_textbook_factor);
    EXPECT_TRUE(run.passed) << run.residual << " for N = " << problem.sizes.n;
  }

  Device open_gpu() {
    gpu = watched_gpu(1 << 29);
    Device device = device_on(gpu);
    (void)device.backend().lu();
    return device;
  }

  Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  Device cpu = Device::cpu(1);
  std::shared_ptr<WatchedGpu> gpu;
};

TEST_F(Linpack, GivesTheTextbooksFactorAndPassesAtAnySize) {
  for (const auto& [p, q] : grids_to_try()) {
    for (const auto& [n, block] : {std::pair(1, 1),
                                   {1, 64},
                                   {2, 1},
                                   {7, 1},
                                   {7, 64},
                                   {24, 4},
                                   {31, 5},
                                   {48, 48},
                                   {100, 16},
                                   {131, 35}}) {
      expect_passes(cpu, {.sizes = {n, block, p, q}, .by_columns = n % 2 == 0});
    }
    expect_passes(cpu, {.sizes = {59, 4, p, q}, .upper_limit = 28});
  }
}

TEST_F(Linpack, DoesTheSameOnAGpu) {
  SKIP_WITHOUT_GPU();
  const Device device = open_gpu();
  for (const auto& [p, q] : grids_to_try()) {
    expect_passes(device, {{1, 4, p, q}});
    expect_passes(device, {{61, 18, p, q}});
    expect_passes(device, {.sizes = {29, 4, p, q}, .upper_limit = 28});
  }
}

TEST_F(Linpack, KeepsTheMatrixOnTheGpu) {
  SKIP_WITHOUT_GPU();
  const Device device = open_gpu();
  constexpr Index n = 128;
  const auto watch = [&](std::string_view step, hpl::Part* /*part*/) {
    const Usage usage = gpu->take_usage();
    if (step == "solve") {
      EXPECT_LT(usage.bytes_copied, n * n * sizeof(double) / 50);  // only row indices are copied
      EXPECT_GT(usage.blas_calls[cuda::BlasCall(cuda::BlasProduct<double>{}).index()], 0);
    }
  };
  EXPECT_TRUE(hpl::timed_run(world, device, {{n, 32, 1, 1}}, watch).passed);
}

TEST_F(Linpack, FactorsPanelsInFewLaunchesWhileTheGpuUpdates) {
  SKIP_WITHOUT_GPU();
  const Device device = open_gpu();
  constexpr int n = 384;
  constexpr int block = 128;
  const auto watch = [&](std::string_view step, hpl::Part* /*part*/) {
    const Usage usage = gpu->take_usage();
    if (step == "solve") {
      // A leaf of 16 columns takes one launch, and a panel at most eight more to copy rows.
      EXPECT_LE(std::reduce(usage.launches.begin(), usage.launches.end()), n / 16 + 8 * n / block);
      EXPECT_GE(usage.overlapped_launches, (n - block) / 16);
    }
  };
  EXPECT_TRUE(hpl::timed_run(world, device, {{n, block, 1, 1}}, watch).passed);
}

TEST_F(Linpack, FailsAfterAnErrorIsPlantedInTheFactors) {
  for (const auto& [p, q] : grids_to_try()) {
    for (const double error : {1e-7, std::numeric_limits<double>::quiet_NaN()}) {
      const LinpackRun run = solve(cpu, {{53, 8, p, q}}, [&](hpl::Part& part) {
        const hpl::Layout& layout = part.layout;
        if (layout.rows.owns(12) && layout.cols.owns(45)) {
          part.matrix()(layout.rows.before(12), layout.cols.before(45)) += error;
        }
      });
      EXPECT_FALSE(run.passed) << run.residual;
      EXPECT_EQ(std::isnan(run.residual), std::isnan(error));
    }
  }
}

TEST_F(Linpack, ScalesTheResidualAsHplDoes) {
  constexpr Index n = 11;
  const auto unknown = [](Index col) { return col == n ? -1 : 0.05 * col; };
  double r = 0;
  double a = 0;
  double b = 0;
  for (Index row = 0; row < n; ++row) {
    double product = 0;
    double magnitudes = 0;
    for (Index col = 0; col < n; ++col) {
      product += hpl::system_element(row, col) * unknown(col);
      magnitudes += std::abs(hpl::system_element(row, col));
    }
    r = std::max(r, std::abs(product - hpl::system_element(row, n)));
    a = std::max(a, magnitudes);
    b = std::max(b, std::abs(hpl::system_element(row, n)));
  }
  const double expected = r / (std::numeric_limits<double>::epsilon() / 2 * (a * 0.5 + b) * n);
  for (const auto& [p, q] : grids_to_try()) {
    solve(cpu, {{n, 2, p, q}}, [&](hpl::Part& part) {
      std::vector<double> x(part.layout.width());
      for (Index col = 0; col < std::ssize(x); ++col) {
        x[col] = unknown(part.layout.cols.global(col));
      }
      EXPECT_NEAR(hpl::scaled_residual(part.grid, x) / expected, 1, 1e-12);
    });
  }
}

TEST_F(Linpack, TellsAllRanksOfOneGpusFailure) {
  SKIP_WITHOUT_GPU();
  const Device device = open_gpu();
  for (const auto& [p, q] : grids_to_try()) {
    for (const int calls : {0, 11, 31, 45, 70, 100}) {
      gpu->fail_after(world_rank() == p * q - 1 ? calls : -1);
      const hpl::Problem problem{{24, 4, p, q}};
      EXPECT_THROW(solve(device, problem, [](hpl::Part& /*part*/) {}), DeviceError) << calls;
    }
  }
}

TEST_F(Linpack, CountsTheMemoryThatItTakesOnASharedGpu) {
  SKIP_WITHOUT_GPU();
  const Device device = open_gpu();
  const auto refusal = [&](Index n) {
    try {
      (void)run_linpack(MPI_COMM_WORLD, [&](const Workload& /*work*/) { return Device(device); },
                        {.sizes = {n, 64, 1, 1}});
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  // 95% of the GPU's 512 MiB, less the margin of 128 MiB, holds 6,854 x 6,854 doubles.
  EXPECT_THAT(refusal(8000), testing::ContainsRegex("on the GPU of rank 0.*N = 6[67]00 would fit"));
  for (const hpl::Pool& pool : hpl::gather_pools(world, device)) {
    const bool is_own = pool.kind == hpl::Pool::Kind::address_space;
    EXPECT_EQ(std::ssize(pool.ranks), is_own ? 1 : world_size());
  }
}

TEST(LinpackMemory, AddsUpTheRanksOfAHostThatAreInTheGrid) {
  constexpr std::int64_t gigabyte = 1'000'000'000;
  const std::vector<hpl::Pool> hosts{{.free_bytes = 9 * gigabyte, .ranks = {0}},
                                     {.free_bytes = 3 * gigabyte, .ranks = {1, 2, 3}}};
  // The matrix takes 7.2 GB.
  EXPECT_NO_THROW(hpl::require_memory({{30'000, 64, 1, 1}}, hosts, ""));
  EXPECT_THAT([&] { hpl::require_memory({{30'000, 64, 1, 3}}, hosts, "HPL.dat:6: "); },
              testing::ThrowsMessage<InputError>(
                  testing::ContainsRegex("^HPL.dat:6: .* of rank 1.*N = 22[0-5]00 would fit")));
}

}  // namespace
}  // namespace kinplace::test
