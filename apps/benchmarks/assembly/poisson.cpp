// Times the solver of the example poisson beside PETSc's, on the same matrix and ranks.
#include <cstdio>
#include <vector>

#include <petscksp.h>

#include "benchmarks/runtime/timing.hpp"
#include "examples/poisson/solver.hpp"
#include "parts.hpp"

namespace benchmark {
namespace {

/// Conjugate gradients with Jacobi's preconditioner. Like the example, it tests the norm that the
/// method computes anyway, which spares PETSc a third dot product.
struct PetscSolver {
  PetscSolver(const poisson::Mesh& mesh, const poisson::System& system, int iterations) {
    std::vector<PetscInt> offsets(mesh.nodes.neighbours().offsets.begin(),
                                  mesh.nodes.neighbours().offsets.end());
    std::vector<PetscInt> columns;
    for (const kinplace::Link& link : mesh.nodes.neighbour_links()) {
      columns.push_back(static_cast<PetscInt>(link.to));
    }
    const auto rows = static_cast<PetscInt>(system.load.size());
    require_petsc(MatCreateMPIAIJWithArrays(MPI_COMM_WORLD, rows, rows, PETSC_DETERMINE,
                                            PETSC_DETERMINE, offsets.data(), columns.data(),
                                            system.stiffness.data(), &matrix));
    require_petsc(
        VecCreateMPIWithArray(MPI_COMM_WORLD, 1, rows, PETSC_DECIDE, system.load.data(), &load));
    values.resize(rows);
    require_petsc(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, rows, PETSC_DECIDE, values.data(), &u));
    PC preconditioner = nullptr;
    require_petsc(KSPCreate(MPI_COMM_WORLD, &solver));
    require_petsc(KSPSetOperators(solver, matrix, matrix));
    require_petsc(KSPSetType(solver, KSPCG));
    require_petsc(KSPGetPC(solver, &preconditioner));
    require_petsc(PCSetType(preconditioner, PCJACOBI));
    require_petsc(KSPSetNormType(solver, KSP_NORM_NATURAL));
    require_petsc(KSPSetTolerances(solver, 0, 0, PETSC_DEFAULT, iterations));
    require_petsc(KSPSetUp(solver));
  }
  PetscSolver(const PetscSolver&) = delete;
  PetscSolver& operator=(const PetscSolver&) = delete;
  ~PetscSolver() {
    KSPDestroy(&solver);
    VecDestroy(&u);
    VecDestroy(&load);
    MatDestroy(&matrix);
  }

  std::vector<double> values;
  Mat matrix = nullptr;
  Vec load = nullptr;
  Vec u = nullptr;
  KSP solver = nullptr;
};

void time_poisson(int side) {
  constexpr int iterations = 50;
  poisson::Mesh mesh(poisson::MeshSource{side});
  const poisson::System system(mesh);
  kinplace::SparseMatrix matrix(mesh.nodes, system.stiffness);
  const PetscSolver peer(mesh, system, iterations);
  std::vector<double> u;
  int done = 0;
  print_contest(
      std::to_string(mesh.nodes.global_count()), iterations, side < 500 ? 21 : 5,
      [&] {
        u.assign(mesh.points.size(), 0);
        done = poisson::solve(mesh.nodes, matrix, system, u, iterations);
      },
      [&] { require_petsc(KSPSolve(peer.solver, peer.load, peer.u)); });
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-8; };
  if (done != iterations || !std::ranges::equal(u, peer.values, is_close)) {
    throw std::runtime_error("the example's solver and PETSc's disagree");
  }
}

}  // namespace

void run_poisson() {
  if (my_rank() == 0) {
    std::puts("\n| Nodes | An iteration of poisson, µs | PETSc, µs | Ratio |\n|--:|--:|--:|--:|");
  }
  for (const int side : {32, 100, 256, 1000}) {
    time_poisson(side);
  }
}

}  // namespace benchmark
