// Times assembly and conjugate gradients beside PETSc, and prints Markdown tables.
#include <cstdio>
#include <exception>

#include "benchmarks/runtime/timing.hpp"
#include "parts.hpp"

void benchmark::print_contest(const std::string& label, int steps, int rounds,
                              const std::function<void()>& ours,
                              const std::function<void()>& peer) {
  const std::vector<double> seconds = median_seconds({ours, peer}, rounds);
  if (my_rank() == 0) {
    std::printf("| %s | %.4g | %.4g | %.2f |\n", label.c_str(), seconds[0] / steps * 1e6,
                seconds[1] / steps * 1e6, seconds[0] / seconds[1]);
  }
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  try {
    benchmark::require_petsc(PetscInitialize(&argc, &argv, nullptr, nullptr));
    benchmark::run_reverse_halos();
    benchmark::run_matrix_assembly();
    benchmark::run_poisson();
    benchmark::require_petsc(PetscFinalize());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
