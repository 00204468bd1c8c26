/* Assembly, finding and moving, on 3 ranks. The entities 0 to 5 form a ring in which i links to
 * itself and to i + 1, and rank r owns r and r + 3. So its ghosts are the next rank's entities. */
#include <kinplace/kinplace_mpi.h>

#include "check.h"

static int rank = 0;
static int next = 0;
static kinplace_distribution* cells = NULL;
static kinplace_link links[4];

static void finds(void) {
  const int64_t ids[] = {rank + 3, next, (rank + 2) % 3, 9};
  int32_t found[4];
  CHECK(kinplace_global_count(cells) == 6);
  OK(kinplace_row_of(cells, 4, ids, found));
  CHECK(found[0] == 1 && found[1] == 2 && found[2] == -1 && found[3] == -1);
  OK(kinplace_owner_of(cells, 4, ids, found));
  CHECK(found[0] == rank && found[1] == next && found[2] == ids[2] && found[3] == -1);
  FAILS(kinplace_owner_of(cells, 4, rank == 1 ? NULL : ids, found), KINPLACE_INPUT_ERROR, "ids");
  FAILS(kinplace_request_ghosts(cells, 4, ids, found), KINPLACE_INPUT_ERROR, "entity 9");
  OK(kinplace_request_ghosts(cells, 3, ids, found));
  CHECK(found[0] == 1 && found[2] == (rank == 1 ? 2 : 4));
  OK(kinplace_request_ghosts(cells, 0, NULL, NULL));
}

static void assembles(void) {
  const int64_t ids[] = {0, 4};
  const int32_t rows[] = {-1, 2};
  const double terms[] = {rank == 1 ? 1 : (1 - rank) * 1e100, rank};
  double sums[] = {10, 10, 10, 10};
  kinplace_assembly* assembly = NULL;
  const kinplace_field values = kinplace_doubles(terms, 2, 1);
  const kinplace_field out = kinplace_doubles(sums, 4, 1);
  OK(kinplace_assembly_to_entities(cells, 2, ids, &assembly));
  OK(kinplace_assembly_add(assembly, values, out, KINPLACE_SUM));
  CHECK(sums[0] == (rank == 0 ? 11 : 10) && sums[1] == (rank == 1 ? 13 : 10));
  FAILS(kinplace_assembly_add(assembly, values, out, rank == 2 ? 9 : KINPLACE_SUM),
        KINPLACE_INPUT_ERROR, "op");
  kinplace_assembly_free(assembly);
  OK(kinplace_assembly_to_rows(cells, 2, rows, &assembly));
  OK(kinplace_assembly_reduce(assembly, values, out, KINPLACE_SUM));
  CHECK(sums[0] == (rank + 2) % 3 && sums[1] == 0);
  kinplace_assembly_free(assembly);

  int64_t counts[] = {1, 1, 5, -5};
  kinplace_reverse_halo* halo = NULL;
  OK(kinplace_reverse_halo_create(cells, kinplace_integers(counts, 4, 1), KINPLACE_SUM, &halo));
  OK(kinplace_reverse_halo_exchange(halo));
  OK(kinplace_reverse_halo_begin(halo));
  OK(kinplace_reverse_halo_wait(halo));
  CHECK(counts[0] == 11 && counts[1] == -9);
  kinplace_reverse_halo_free(halo);
}

static void multiplies(void) {
  const float entries[] = {2, 10, 2, 10};
  const float weights[] = {-1, 1};
  const float x[] = {(float)rank, (float)rank + 3};
  float coefficients[4];
  float y[2];
  kinplace_assembly* assembly = NULL;
  kinplace_matrix* matrix = NULL;
  OK(kinplace_assembly_to_links(cells, 4, links, &assembly));
  OK(kinplace_assembly_reduce(assembly, kinplace_floats(entries, 4, 1),
                              kinplace_floats(coefficients, 4, 1), KINPLACE_SUM));
  OK(kinplace_matrix_create(cells, kinplace_floats(coefficients, 4, 1), &matrix));
  OK(kinplace_multiply(matrix, kinplace_floats(x, 2, 1), kinplace_floats(y, 2, 1)));
  CHECK(y[0] == 12 * rank + 10 && y[1] == 2 * (rank + 3) + 10 * ((rank + 4) % 6));
  FAILS(kinplace_multiply(matrix, kinplace_floats(rank == 1 ? NULL : x, 2, 1),
                          kinplace_floats(y, 2, 1)),
        KINPLACE_INPUT_ERROR, "x");
  kinplace_matrix_free(matrix);
  OK(kinplace_stencil_create(cells, kinplace_floats(entries, 2, 1), &matrix));
  OK(kinplace_set_coefficients(matrix, kinplace_floats(weights, 2, 1)));
  OK(kinplace_multiply(matrix, kinplace_floats(x, 2, 1), kinplace_floats(y, 2, 1)));
  CHECK(y[0] == 1 && y[1] == (rank == 2 ? -5 : 1));
  kinplace_matrix_free(matrix);
  kinplace_assembly_free(assembly);
}

static kinplace_field letters(const char* first, int64_t count) {
  return kinplace_elements(first, count, 1, 1);
}

/* Every rank sends a letter to the entities 4 and 0, and these then pass through the other calls.
 */
static void transfers(void) {
  const int64_t ids[] = {4, 0};
  const char sent[] = {(char)('z' - rank), (char)('a' + rank)};
  const char* const own = rank == 0 ? "abc" : rank == 1 ? "xyz" : "";
  const int64_t own_count = (int64_t)strlen(own);
  char text[7] = "";
  int64_t counts[2];
  kinplace_records* records = NULL;
  OK(kinplace_send_to_owners(cells, 2, ids, letters(sent, 2), &records));
  CHECK(kinplace_record_count(records) == own_count);
  FAILS(kinplace_get_records(records, 2, counts, letters(text, 6)), KINPLACE_SHAPE_ERROR, "out");
  OK(kinplace_get_records(records, 2, counts, letters(text, own_count)));
  CHECK(strcmp(text, own) == 0 && counts[0] == (rank == 0) * 3 && counts[1] == (rank == 1) * 3);
  kinplace_records_free(records);

  const char* const nearby = rank == 0 ? "abcxyz" : rank == 1 ? "xyz" : "abc";
  OK(kinplace_exchange_ragged(cells, 2, counts, letters(own, own_count),
                              letters(text, (int64_t)strlen(nearby))));
  CHECK(strcmp(text, nearby) == 0);

  const int64_t all = rank == 2 ? 6 : 0;
  int64_t whole[6];
  char whole_text[7] = "";
  OK(kinplace_gather(cells, kinplace_integers(counts, 2, 1), kinplace_integers(whole, all, 1), 2));
  OK(kinplace_gather_ragged(cells, 2, counts, letters(own, own_count), letters(whole_text, all),
                            2));
  CHECK(rank != 2 || (whole[0] == 3 && whole[4] == 3 && strcmp(whole_text, "abcxyz") == 0));
  counts[0] = counts[1] = 0;
  memset(text, 0, sizeof text);
  OK(kinplace_scatter(cells, kinplace_integers(whole, all, 1), kinplace_integers(counts, 2, 1), 2));
  OK(kinplace_scatter_ragged(cells, all, whole, letters(whole_text, all), letters(text, own_count),
                             2));
  CHECK(counts[0] + counts[1] == own_count && strcmp(text, own) == 0);
}

static void moves(void) {
  const int32_t ranks[] = {rank, next};
  const int64_t first = rank;
  kinplace_migration* migration = NULL;
  kinplace_cleared cleared = KINPLACE_CLEARED_INIT;
  cleared.neighbour_count = 1;
  cleared.neighbours = &first;
  OK(kinplace_change_and_clear(cells, 0, NULL, NULL, &cleared, &migration));
  kinplace_migration_free(migration);
  OK(kinplace_migrate_to(cells, 2, ranks, &migration));
  CHECK(kinplace_moved(migration) == 3);
  kinplace_migration_free(migration);
  kinplace_share share = KINPLACE_SHARE_INIT;
  OK(kinplace_get_share(cells, &share));
  CHECK(share.entities[1] == 3 + (rank + 2) % 3);
  CHECK(share.neighbour_offsets[1] == 0 && share.neighbour_offsets[2] == 2);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  next = (rank + 1) % 3;
  const int64_t ids[] = {rank, rank + 3};
  for (int i = 0; i < 4; ++i) {
    links[i].from = ids[i / 2];
    links[i].to = (ids[i / 2] + i % 2) % 6;
  }
  const kinplace_entities own = {sizeof own, 2, ids, 0, NULL, 4, links};
  OK(kinplace_distribution_create(MPI_COMM_WORLD, &own, &cells));
  finds();
  assembles();
  multiplies();
  transfers();
  moves();
  kinplace_distribution_free(cells);
  MPI_Finalize();
  return failures != 0;
}
