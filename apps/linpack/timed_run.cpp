#include <optional>
#include <vector>

#include "linpack/factorisation.hpp"
#include "linpack/steps.hpp"

namespace kinplace::app::linpack {
namespace {

LinpackRun run_on_grid(const Grid& grid, const Device& device, const Problem& problem,
                       const StepWatcher& watch) {
  std::optional<Part> part;
  std::optional<Factorisation> factorisation;
  const auto start_step = [&](std::string_view name) {
    part->error.attempt([&] { watch(name, &*part); });
  };
  grid.all.together([&] {
    watch("generate", nullptr);
    factorisation.emplace(part.emplace(grid, device));
    generate(*part);
  });

  start_step("factor");
  (void)grid.all.combine(0.0, MPI_MAX);  // wakes all ranks before the clock starts
  const double start = MPI_Wtime();
  factorisation->run();
  start_step("solve");
  const std::vector<double> x = substitute_back(*part);
  const double seconds = grid.all.combine(MPI_Wtime() - start, MPI_MAX);
  start_step("check");
  part->error.raise_everywhere(grid.all.get());

  const auto n = static_cast<double>(problem.sizes.n);
  const double residual = scaled_residual(grid, x);
  return {.sizes = problem.sizes,
          .seconds = seconds,
          .gflops = (2.0 / 3 * n + 1.5) * n * n / seconds / 1e9,
          .residual = residual,
          .passed = residual < problem.threshold};
}

}  // namespace

LinpackRun timed_run(const Communicator& comm, const Device& device, const Problem& problem,
                     const StepWatcher& watch) {
  const bool is_in_grid = comm.rank() < problem.sizes.p * problem.sizes.q;
  const auto ranks = Communicator::split(comm.get(), is_in_grid ? 0 : 1);
  LinpackRun run;
  comm.together([&] {
    if (is_in_grid) {
      run = run_on_grid(Grid(ranks, problem), device, problem, watch);
    }
  });
  return comm.broadcast(run);
}

}  // namespace kinplace::app::linpack
