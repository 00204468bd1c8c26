/* Sweeps, floats and integers, on 3 ranks. The entities 0 to 5 form a chain in which i has the
 * parent i - 1, and rank r owns r and r + 3. */
#include <kinplace/kinplace_mpi.h>

#include "check.h"

static int rank;
static int64_t ids[2];
static kinplace_distribution* cells;

static int add_ten(void* context, int64_t count, const int32_t* rows, int64_t cols,
                   double* values) {
  for (int64_t i = 0; i < count; ++i) {
    if (ids[rows[i]] == *(const int64_t*)context) {
      return 42;
    }
    values[i * cols] += 10;
  }
  return 0;
}

static void sweeps_with_matrices(kinplace_sweep* sweep, int64_t links) {
  /* The first matrix turns (a, b) into (a, a + b), and the second is the identity. */
  const double table[] = {1, 1, 0, 1, 1, 0, 0, 1}, both[] = {1, 1, 0, 1, 1, 1, 0, 1};
  const int32_t choices[] = {0, 0};
  kinplace_share share = KINPLACE_SHARE_INIT;
  OK(kinplace_get_share(cells, &share));
  CHECK(share.family_count == links && share.families[links - 1] == rank + 2);
  const int64_t counts[] = {0, 1, share.family_count, share.entity_count, 2};
  kinplace_sweep_options options = KINPLACE_SWEEP_OPTIONS_INIT;
  options.matrix_size = 2;
  options.choice_count = links;
  options.choices = choices;
  for (int choice = KINPLACE_SHARED; choice <= KINPLACE_FROM_TABLE; ++choice) {
    double rows[] = {1, 0, 1, 0};
    options.matrix_choice = choice;
    options.matrix_count = counts[choice];
    options.matrices = choice == KINPLACE_FROM_TABLE ? table : both;
    OK(kinplace_sweep_up(sweep, kinplace_doubles(rows, 2, 2), &options));
    CHECK(rows[0] == 6 - rank && 2 * rows[1] == (6 - rank) * (5 - rank));
  }
  double rows[] = {0, 1, 0, 1};
  options.transposed = 1;
  OK(kinplace_sweep_down(sweep, kinplace_doubles(rows, 2, 2), &options));
  CHECK(2 * rows[2] == (rank + 3) * (rank + 4) && rows[3] == rank + 4);
  options.matrix_size = rank == 1 ? 3 : 2;
  FAILS(kinplace_sweep_up(sweep, kinplace_doubles(rows, 2, 2), &options), KINPLACE_SHAPE_ERROR,
        "a matrix's row");
  options.matrix_choice = KINPLACE_NO_MATRICES;
  FAILS(kinplace_sweep_up(sweep, kinplace_doubles(rows, 2, 2), &options), KINPLACE_SHAPE_ERROR,
        "matrix_choice");
}

static void sweeps_with_scalars_and_a_function(kinplace_sweep* sweep, int64_t links) {
  const double twos[] = {2, 2};
  double rows[] = {1, 1};
  const kinplace_field field = kinplace_doubles(rows, 2, 1);
  kinplace_sweep_options options = KINPLACE_SWEEP_OPTIONS_INIT;
  options.scalar_count = links;
  options.scalars = twos;
  options.op = KINPLACE_MAX;
  OK(kinplace_sweep_down(sweep, field, &options));
  CHECK(rows[0] == 1 << rank && rows[1] == 8 << rank);

  int64_t refused_id = 4;
  kinplace_sweep_options calling = KINPLACE_SWEEP_OPTIONS_INIT;
  calling.on_ready = add_ten;
  calling.context = &refused_id;
  rows[0] = rows[1] = 1;
  FAILS(kinplace_sweep_up(sweep, field, &calling), KINPLACE_OTHER_ERROR, "code 42");
  refused_id = -1;
  OK(kinplace_sweep_up(sweep, field, &calling));
  CHECK(rows[0] == 11 * (6 - rank) && rows[1] == 11 * (3 - rank));
  FAILS(kinplace_sweep_up(sweep, kinplace_integers(ids, 2, 1), NULL), KINPLACE_SHAPE_ERROR,
        "field of doubles");
}

static void reduces_floats_and_integers(void) {
  const int64_t big = INT64_C(1) << 60;
  const int64_t counts[] = {big + ids[0], big + ids[1]};
  const float halves[] = {0.5F, 0.5F};
  const kinplace_field integers = kinplace_integers(counts, 2, 1);
  const kinplace_field floats = kinplace_floats(halves, 2, 1);
  int64_t sums[2] = {0, 0}, sum = 0, entity = 0;
  float real = 0;
  OK(kinplace_total(cells, integers, KINPLACE_SUM, KINPLACE_ALL_RANKS, &sum));
  CHECK(sum == 6 * big + 15);
  OK(kinplace_extremum(cells, integers, KINPLACE_MAX, KINPLACE_ALL_RANKS, &sum, &entity));
  CHECK(sum == big + 5 && entity == 5);
  OK(kinplace_reduce_to_parents(cells, integers, kinplace_integers(sums, rank == 2 ? 1 : 2, 1),
                                KINPLACE_SUM));
  CHECK(sums[0] == big + rank + 1);
  kinplace_pending* pending = NULL;
  OK(kinplace_begin_dot(cells, floats, floats, KINPLACE_ALL_RANKS, &pending));
  OK(kinplace_wait(&pending, &real, NULL));
  CHECK(real == 1.5F);
  OK(kinplace_exact_sum_field(MPI_COMM_WORLD, floats, &real));
  CHECK(real == 3);
  OK(kinplace_exact_reduce_field(MPI_COMM_WORLD, integers, kinplace_integers(sums, 2, 1),
                                 KINPLACE_ALL_RANKS));
  CHECK(sums[0] == 3 * big + 3 && sums[1] == 3 * big + 12);
  FAILS(kinplace_dot(cells, integers, integers, 0, &sum), KINPLACE_OVERFLOW_ERROR, "64-bit");
  FAILS(kinplace_dot(cells, floats, rank == 1 ? integers : floats, 0, &real), KINPLACE_SHAPE_ERROR,
        "same type");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  ids[0] = rank;
  ids[1] = rank + 3;
  const kinplace_link links[] = {{rank + 3, rank + 2}, {rank, rank - 1}};
  const kinplace_entities own = {sizeof own, 2, ids, rank == 0 ? 1 : 2, links, 0, NULL};
  kinplace_sweep* sweep = NULL;
  OK(kinplace_distribution_create(MPI_COMM_WORLD, &own, &cells));
  OK(kinplace_sweep_create(cells, &sweep));
  sweeps_with_matrices(sweep, own.parent_link_count);
  sweeps_with_scalars_and_a_function(sweep, own.parent_link_count);
  reduces_floats_and_integers();
  kinplace_distribution_free(cells);
  kinplace_sweep_free(sweep);
  MPI_Finalize();
  return failures != 0;
}
