// Each part is collective, and prints a Markdown table on rank 0.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include <petscsys.h>

namespace benchmark {

inline void require_petsc(PetscErrorCode code) {
  if (code != 0) {
    throw std::runtime_error("a call to PETSc failed");
  }
}

/// Collective. Times both functions, and prints a row with the microseconds of one of their
/// `steps`.
void print_contest(const std::string& label, int steps, int rounds,
                   const std::function<void()>& ours, const std::function<void()>& peer);

void run_reverse_halos();
void run_matrix_assembly();
void run_poisson();

}  // namespace benchmark
