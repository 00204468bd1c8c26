/* On two ranks: plans a file, and sums values that cancel but for 2. */
#include <stdio.h>

#include <kinplace/kinplace_mpi.h>

static int plans(void) {
  kinplace_hierarchy* hierarchy = NULL;
  kinplace_machine* machine = NULL;
  int32_t plan[6];
  const int failed = kinplace_read_hierarchy("families.csv", NULL, &hierarchy) ||
                     kinplace_machine_create(2, NULL, &machine) ||
                     kinplace_make_plan(hierarchy, machine, NULL, 6, plan);
  fputs(kinplace_last_error(), stderr);
  kinplace_machine_free(machine);
  kinplace_hierarchy_free(hierarchy);
  return !failed && plan[2] == plan[4] && plan[2] != plan[3];
}

static int sums(int rank) {
  const double values[] = {rank == 0 ? 1e100 : -1e100, 1};
  double sum = 0;
  return kinplace_exact_sum(MPI_COMM_WORLD, 2, values, &sum) == KINPLACE_OK && sum == 2;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int is_right = sums(rank) && plans();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
