/* Runs on 3 ranks, and takes a file to write. Of the entities 0 to 11, i has the parent i / 3 and
 * the neighbour i + 1, and starts on rank i % 3. */
#include <math.h>

#include <kinplace/kinplace_mpi.h>

#include "check.h"

enum { total = 12, own = 4, room = 2 * total };
static int rank = 0;

static kinplace_share share_of(const kinplace_distribution* cells) {
  kinplace_share share = KINPLACE_SHARE_INIT;
  OK(kinplace_get_share(cells, &share));
  return share;
}

static kinplace_distribution* distribute(void) {
  int64_t ids[own];
  kinplace_link parents[own];
  kinplace_link neighbours[own];
  for (int row = 0; row < own; ++row) {
    ids[row] = 3 * row + rank;
    parents[row] = (kinplace_link){ids[row], row};
    neighbours[row] = (kinplace_link){ids[row], (ids[row] + 1) % total};
  }
  const kinplace_entities entities = {sizeof entities, own, ids, own, parents, own, neighbours};
  kinplace_entities bad = entities;
  bad.ids = rank == 1 ? NULL : ids;
  kinplace_distribution* cells = NULL;
  FAILS(kinplace_distribution_create(MPI_COMM_WORLD, &bad, &cells), KINPLACE_INPUT_ERROR,
        "ids is null (on rank 1)");
  FAILS(kinplace_distribution_create(MPI_COMM_NULL, &entities, &cells), KINPLACE_INPUT_ERROR,
        "NULL");
  OK(kinplace_distribution_create(MPI_COMM_WORLD, &entities, &cells));
  return cells;
}

static void reduces_along_links(kinplace_distribution* cells, kinplace_field ids) {
  const double of_children[] = {3, 12, 21, 30};
  const double of_subtrees[] = {66, 43, 23, 33};
  const kinplace_share share = share_of(cells);
  double sums[own] = {0};
  double subtrees[own] = {0};
  double greatest[own] = {0};
  double inherited[own] = {-1, -1, -1, -1};
  const int64_t count = share.parent_count;
  CHECK(count == (rank == 0 ? 2 : 1));
  const kinplace_field out = kinplace_doubles(sums, count, 1);
  kinplace_pending* pending[2] = {NULL, NULL};
  OK(kinplace_reduce_to_parents(cells, ids, out, KINPLACE_SUM));
  OK(kinplace_reduce_subtrees(cells, ids, kinplace_doubles(subtrees, count, 1), KINPLACE_SUM));
  OK(kinplace_begin_reduce_to_parents(cells, ids, kinplace_doubles(greatest, count, 1),
                                      KINPLACE_MAX, &pending[0]));
  OK(kinplace_begin_broadcast_to_children(cells, out, kinplace_doubles(inherited, own, 1),
                                          &pending[1]));
  OK(kinplace_wait(&pending[0], NULL, NULL));
  OK(kinplace_wait(&pending[1], NULL, NULL));
  FAILS(kinplace_wait(&pending[1], NULL, NULL), KINPLACE_INPUT_ERROR, "pending is null");
  for (int64_t i = 0; i < count; ++i) {
    const int64_t parent = share.parents[i];
    CHECK(sums[i] == of_children[parent] && subtrees[i] == of_subtrees[parent]);
    CHECK(greatest[i] == 3 * parent + 2 && share.entities[share.parent_rows[i]] == parent);
  }
  for (int row = 0; row < own; ++row) {
    CHECK(inherited[row] == (share.entities[row] == 0 ? -1 : of_children[row]));
  }
}

static void totals(kinplace_distribution* cells, kinplace_field ids) {
  double value = 0;
  int64_t entity = -1;
  OK(kinplace_total(cells, ids, KINPLACE_MEAN, KINPLACE_ALL_RANKS, &value));
  CHECK(value == 5.5);
  OK(kinplace_dot(cells, ids, ids, 2, &value));
  CHECK(rank == 2 ? value == 506 : isnan(value));
  OK(kinplace_extremum(cells, ids, KINPLACE_MAX, KINPLACE_ALL_RANKS, &value, &entity));
  CHECK(value == 11 && entity == 11);
  kinplace_pending* pending = NULL;
  OK(kinplace_begin_extremum(cells, ids, KINPLACE_MIN, KINPLACE_ALL_RANKS, &pending));
  OK(kinplace_wait(&pending, &value, &entity));
  CHECK(value == 0 && entity == 0 && pending == NULL);

  const double terms[3][2] = {{1e100, 1}, {1, 2}, {-1e100, 3}};
  double sums[2] = {0};
  OK(kinplace_exact_sum(MPI_COMM_WORLD, 2, terms[rank], &value));
  OK(kinplace_exact_reduce(MPI_COMM_WORLD, 2, terms[rank], rank == 1 ? sums : NULL, 1));
  CHECK(value == 7 && (rank != 1 || (sums[0] == 1 && sums[1] == 6)));
}

static void one_ranks_bad_argument_reaches_all(kinplace_distribution* cells, kinplace_field ids) {
  const int all = KINPLACE_ALL_RANKS;
  const kinplace_field null = rank == 2 ? kinplace_doubles(NULL, own, 1) : ids;
  const kinplace_field bytes = rank == 2 ? kinplace_elements(ids.data, own, 1, 8) : ids;
  const kinplace_field huge = rank == 2 ? kinplace_doubles(ids.data, own, INT64_MAX) : ids;
  const int op = rank == 2 ? 9 : KINPLACE_MIN;
  double sums[own] = {-1};
  const kinplace_field out = kinplace_doubles(sums, share_of(cells).parent_count, 1);
  kinplace_halo* halo = NULL;
  FAILS(kinplace_total(cells, null, KINPLACE_SUM, all, sums), KINPLACE_INPUT_ERROR,
        "values is null");
  FAILS(kinplace_dot(cells, ids, bytes, 0, sums), KINPLACE_SHAPE_ERROR, "field of doubles");
  FAILS(kinplace_extremum(cells, ids, op, all, sums, NULL), KINPLACE_INPUT_ERROR, "op is 9");
  FAILS(kinplace_reduce_to_parents(cells, ids, out, op), KINPLACE_INPUT_ERROR, "op is 9");
  FAILS(kinplace_reduce_subtrees(cells, huge, out, KINPLACE_SUM), KINPLACE_SHAPE_ERROR, "range");
  FAILS(kinplace_broadcast_to_children(cells, out, null), KINPLACE_INPUT_ERROR, "out is null");
  FAILS(kinplace_total(cells, ids, rank, all, sums), KINPLACE_SHAPE_ERROR, "disagree");
  FAILS(kinplace_halo_create(cells, null, &halo), KINPLACE_INPUT_ERROR, "(on rank 2)");
  FAILS(kinplace_exact_sum(MPI_COMM_WORLD, 1 - rank, sums, sums), KINPLACE_INPUT_ERROR, "is -1");
  FAILS(kinplace_exact_reduce(MPI_COMM_WORLD, 1, sums, sums, rank - 1), KINPLACE_SHAPE_ERROR, "");
  FAILS(kinplace_set_device(cells, rank == 2 ? 5 : KINPLACE_CPU, 1), KINPLACE_INPUT_ERROR,
        "device");
  CHECK(sums[0] == -1);

  kinplace_pending* pending = NULL;
  const kinplace_status begun =
      kinplace_begin_total(cells, ids, KINPLACE_SUM, all, rank == 2 ? NULL : &pending);
  FAILS(begun != KINPLACE_OK ? begun : kinplace_wait(&pending, NULL, NULL), KINPLACE_INPUT_ERROR,
        "pending is null");
}

static void exchanges_a_member_of_structs(const kinplace_distribution* cells) {
  struct {
    int32_t id;
    int32_t other;
  } rows[2 * own] = {{0, 0}};
  const kinplace_share share = share_of(cells);
  kinplace_field field = kinplace_elements(&rows[0].id, own + share.ghost_count, 1, 4);
  field.row_stride = sizeof rows[0];
  kinplace_halo* halo = NULL;
  OK(kinplace_halo_create(cells, field, &halo));
  for (int row = 0; row < own; ++row) {
    rows[row].id = rows[row].other = (int32_t)share.entities[row];
  }
  OK(kinplace_halo_begin(halo));
  OK(kinplace_halo_wait(halo));
  for (int row = 0; row < own; ++row) {
    const int32_t ghost = share.neighbour_rows[share.neighbour_offsets[row]];
    CHECK(rows[ghost].id == (rows[row].id + 1) % total && rows[ghost].other == 0);
    CHECK(share.ghosts[ghost - own] == rows[ghost].id);
  }
  kinplace_halo_free(halo);
}

/* A ragged field in which entity i has i % 3 values, each equal to i. */
typedef struct {
  int64_t entities;
  int64_t counts[room];
  int64_t size;
  int32_t values[room];
} Dust;

static Dust dust_of(const kinplace_distribution* cells) {
  const kinplace_share share = share_of(cells);
  Dust dust = {share.entity_count, {0}, 0, {0}};
  for (int64_t row = 0; row < share.entity_count; ++row) {
    for (; dust.counts[row] < share.entities[row] % 3; ++dust.counts[row]) {
      dust.values[dust.size++] = (int32_t)share.entities[row];
    }
  }
  return dust;
}

static kinplace_field values_of(const Dust* dust) {
  return kinplace_elements(dust->values, dust->size, 1, sizeof(int32_t));
}

static void expect_carried(kinplace_migration* move, const Dust* before, const Dust* after) {
  Dust found = {after->entities, {0}, after->size + (rank == 1), {0}};
  OK(kinplace_migrate(move, kinplace_elements(before->counts, before->entities, 1, 8),
                      kinplace_elements(found.counts, found.entities, 1, 8)));
  FAILS(kinplace_migrate_ragged(move, before->entities, before->counts, values_of(before),
                                values_of(&found)),
        KINPLACE_SHAPE_ERROR, "out has a length");
  found.size = after->size;
  OK(kinplace_migrate_ragged(move, before->entities, before->counts, values_of(before),
                             values_of(&found)));
  CHECK(memcmp(&found, after, sizeof found) == 0);
  kinplace_migration_free(move);
}

static void changes_and_rebalances(kinplace_distribution* cells) {
  const Dust first = dust_of(cells);
  const int64_t removed = 9 + rank;
  const int64_t id = 30 + 3 * rank;
  const kinplace_link link = {id, 2};
  const kinplace_entities added = {sizeof added, 1, &id, 1, &link, 0, NULL};
  kinplace_migration* move = NULL;
  OK(kinplace_change(cells, 1, &removed, &added, &move));
  const Dust second = dust_of(cells);
  expect_carried(move, &first, &second);
  kinplace_link links[own];
  int64_t count = 0;
  OK(kinplace_get_parent_links(cells, own, links, &count));
  CHECK(count == (rank == 0 ? 3 : 4) && links[count - 1].from == id && links[count - 1].to == 2);
  kinplace_share share = KINPLACE_SHARE_INIT;
  kinplace_device_links on_device = KINPLACE_DEVICE_LINKS_INIT;
  OK(kinplace_set_stream(cells, NULL));
  OK(kinplace_get_share(cells, &share));
  OK(kinplace_get_device_links(cells, &on_device));
  CHECK(on_device.child_offsets[share.family_count] == count);
  CHECK(on_device.neighbour_rows == share.neighbour_rows && on_device.parents == share.parents);

  const double cost = rank == 0 ? 9 : 1;
  kinplace_field costs = kinplace_doubles(&cost, own, 1);
  costs.row_stride = 0;
  kinplace_rebalance_options options = KINPLACE_REBALANCE_OPTIONS_INIT;
  options.move_cost = 1e9;
  OK(kinplace_rebalance(cells, costs, &options, &move));
  CHECK(kinplace_moved(move) == 0);
  kinplace_migration_free(move);
  OK(kinplace_rebalance(cells, costs, NULL, &move));
  CHECK(kinplace_moved(move) >= 2);
  const Dust third = dust_of(cells);
  expect_carried(move, &second, &third);
}

static void saves(kinplace_distribution* cells, const char* path) {
  const Dust dust = dust_of(cells);
  const double time = 0.5;
  kinplace_writer* writer = NULL;
  OK(kinplace_writer_create(cells, path, &writer));
  const kinplace_field ids = kinplace_elements(share_of(cells).entities, dust.entities, 1, 8);
  kinplace_distribution_free(cells); /* the writer keeps what it needs */
  OK(kinplace_write_field(writer, "id", ids));
  OK(kinplace_write_ragged(writer, "dust", dust.entities, dust.counts, values_of(&dust)));
  OK(kinplace_write_value(writer, "time", &time, sizeof time));
  OK(kinplace_commit(writer));
  kinplace_writer_free(writer);
}

/* The older checkpoint must survive this. restarts_alone reads it afterwards. */
static void commits_nothing_after_a_failed_write(const char* path) {
  kinplace_distribution* cells = distribute();
  const kinplace_field ids = kinplace_elements(share_of(cells).entities, own, 1, 8);
  kinplace_writer* writer = NULL;
  OK(kinplace_writer_create(cells, path, &writer));
  FAILS(kinplace_write_field(writer, rank == 1 ? NULL : "id", ids), KINPLACE_INPUT_ERROR, "name");
  OK(kinplace_write_field(writer, "other", ids));
  FAILS(kinplace_commit(writer), KINPLACE_INPUT_ERROR, "a write to this checkpoint failed");
  kinplace_writer_free(writer);
  kinplace_distribution_free(cells);
}

static void restarts_alone(const char* path) {
  kinplace_reader* reader = NULL;
  kinplace_distribution* cells = NULL;
  OK(kinplace_reader_create(MPI_COMM_SELF, path, &reader, &cells));
  const Dust expected = dust_of(cells);
  Dust dust = {total, {0}, expected.size, {0}};
  int64_t ids[total];
  double time = 0;
  OK(kinplace_read_field(reader, "id", kinplace_elements(ids, total, 1, 8)));
  OK(kinplace_read_counts(reader, "dust", total, dust.counts));
  OK(kinplace_read_ragged(reader, "dust", values_of(&dust)));
  OK(kinplace_read_value(reader, "time", &time, sizeof time));
  CHECK(memcmp(ids, share_of(cells).entities, sizeof ids) == 0);
  CHECK(memcmp(&dust, &expected, sizeof dust) == 0 && time == 0.5);
  FAILS(kinplace_read_value(reader, "step", &time, sizeof time), KINPLACE_INPUT_ERROR, "'time'");
  kinplace_reader_free(reader);
  kinplace_distribution_free(cells);
}

int main(int argc, char** argv) {
  FAILS(kinplace_exact_sum(MPI_COMM_WORLD, 0, NULL, NULL), KINPLACE_INPUT_ERROR, "MPI_Init");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  kinplace_distribution* cells = distribute();
  const double ids[own] = {rank, 3 + rank, 6 + rank, 9 + rank};
  OK(kinplace_set_device(cells, KINPLACE_CPU, 1));
  one_ranks_bad_argument_reaches_all(cells, kinplace_doubles(ids, own, 1));
  reduces_along_links(cells, kinplace_doubles(ids, own, 1));
  totals(cells, kinplace_doubles(ids, own, 1));
  exchanges_a_member_of_structs(cells);
  changes_and_rebalances(cells);
  saves(cells, argv[1]);
  commits_nothing_after_a_failed_write(argv[1]);
  restarts_alone(argv[1]);
  MPI_Finalize();
  return failures != 0;
}
