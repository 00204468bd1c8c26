/* The runtime from C99, under the rules of <kinplace/kinplace.h>.
 *
 * Calls are collective unless marked local, and return the same status on every rank, whichever
 * rank passed a bad argument. Only a null first argument, the handle or communicator, leaves a rank
 * no way to tell the others. Every rank frees its handles, before MPI_Finalize. */
#ifndef KINPLACE_KINPLACE_MPI_H
#define KINPLACE_KINPLACE_MPI_H

#include <mpi.h>

#include <kinplace/kinplace.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields */

/* A view of the caller's array, with a row for each entity and maybe then for each ghost. A field
 * named `out` is written to. Change the strides to view columns, or a member of each struct. */
typedef struct {
  const void* data;
  int64_t rows;
  int64_t cols;
  int64_t element_size; /* in bytes, as the strides are */
  int64_t row_stride;
  int64_t col_stride;
  int64_t holds_doubles; /* calls that compute take no other field */
} kinplace_field;

/* Elements of any type, row after row. */
kinplace_field kinplace_elements(const void* data, int64_t rows, int64_t cols,
                                 int64_t element_size);
kinplace_field kinplace_doubles(const double* data, int64_t rows, int64_t cols);

/* Distributions */

typedef struct kinplace_distribution kinplace_distribution;

/* From the id of one of this rank's entities to that of its parent or neighbour, on any rank. */
typedef struct {
  int64_t from;
  int64_t to;
} kinplace_link;

typedef struct {
  size_t size;
  int64_t id_count;
  const int64_t* ids;
  int64_t parent_link_count;
  const kinplace_link* parent_links;
  int64_t neighbour_link_count;
  const kinplace_link* neighbour_links;
} kinplace_entities;
#define KINPLACE_ENTITIES_INIT {sizeof(kinplace_entities), 0, NULL, 0, NULL, 0, NULL}

/* Each rank passes its own entities. */
kinplace_status kinplace_distribution_create(MPI_Comm comm, const kinplace_entities* entities,
                                             kinplace_distribution** distribution);
/* Only rank 0's hierarchy and plan count. Ids are the entities' positions, from 0. */
kinplace_status kinplace_distribute(MPI_Comm comm, const kinplace_hierarchy* hierarchy,
                                    int32_t count, const int32_t* plan,
                                    kinplace_distribution** distribution);
void kinplace_distribution_free(kinplace_distribution* distribution);

enum { KINPLACE_CPU = 0, KINPLACE_CUDA = 1 };

/* Where operations run and fields may lie. 0 threads means this rank's part of the cores. */
kinplace_status kinplace_set_device(kinplace_distribution* distribution, int device, int threads);

/* What this rank holds. The arrays are the distribution's, and last until it changes. */
typedef struct {
  size_t size;
  int64_t entity_count;
  const int64_t* entities;
  int64_t ghost_count;
  const int64_t* ghosts;
  /* Entity i's neighbours are the rows from neighbour_offsets[i] up to neighbour_offsets[i + 1]. */
  const int64_t* neighbour_offsets;
  const int32_t* neighbour_rows;
  /* The entities that have children, and their rows. */
  int64_t parent_count;
  const int64_t* parents;
  const int32_t* parent_rows;
} kinplace_share;
#define KINPLACE_SHARE_INIT {sizeof(kinplace_share), 0, NULL, 0, NULL, NULL, NULL, 0, NULL, NULL}

/* Local. */
kinplace_status kinplace_get_share(const kinplace_distribution* distribution,
                                   kinplace_share* share);
/* Local. Tells the count of the links from this rank's entities, and copies at most `room`. */
kinplace_status kinplace_get_parent_links(const kinplace_distribution* distribution, int64_t room,
                                          kinplace_link* links, int64_t* count);

/* Operations. Results for parents have a row for each of kinplace_share's parents. */

enum { KINPLACE_SUM = 0, KINPLACE_MIN = 1, KINPLACE_MAX = 2, KINPLACE_MEAN = 3 };
/* As a `root`: every rank gets the result. */
enum { KINPLACE_ALL_RANKS = -1 };

kinplace_status kinplace_reduce_to_parents(kinplace_distribution* distribution,
                                           kinplace_field values, kinplace_field out, int op);
kinplace_status kinplace_reduce_subtrees(kinplace_distribution* distribution, kinplace_field values,
                                         kinplace_field out, int op);
kinplace_status kinplace_broadcast_to_children(kinplace_distribution* distribution,
                                               kinplace_field values, kinplace_field out);
kinplace_status kinplace_total(kinplace_distribution* distribution, kinplace_field values, int op,
                               int root, double* value);
kinplace_status kinplace_dot(kinplace_distribution* distribution, kinplace_field x,
                             kinplace_field y, int root, double* value);
/* `op` is KINPLACE_MIN or KINPLACE_MAX. `entity` becomes the lowest id that has the value, and
 * stays as it is where there is none. */
kinplace_status kinplace_extremum(kinplace_distribution* distribution, kinplace_field values,
                                  int op, int root, double* value, int64_t* entity);

/* The same in two steps. An error may come from either. */

typedef struct kinplace_pending kinplace_pending;

kinplace_status kinplace_begin_reduce_to_parents(kinplace_distribution* distribution,
                                                 kinplace_field values, kinplace_field out, int op,
                                                 kinplace_pending** pending);
kinplace_status kinplace_begin_broadcast_to_children(kinplace_distribution* distribution,
                                                     kinplace_field values, kinplace_field out,
                                                     kinplace_pending** pending);
kinplace_status kinplace_begin_total(kinplace_distribution* distribution, kinplace_field values,
                                     int op, int root, kinplace_pending** pending);
kinplace_status kinplace_begin_dot(kinplace_distribution* distribution, kinplace_field x,
                                   kinplace_field y, int root, kinplace_pending** pending);
kinplace_status kinplace_begin_extremum(kinplace_distribution* distribution, kinplace_field values,
                                        int op, int root, kinplace_pending** pending);
/* Gives the results that the operation has, frees `pending` and sets it to NULL. */
kinplace_status kinplace_wait(kinplace_pending** pending, double* value, int64_t* entity);

/* Halos */

typedef struct kinplace_halo kinplace_halo;

/* `out` has rows for the entities and the ghosts, and must stay where it is. */
kinplace_status kinplace_halo_create(const kinplace_distribution* distribution, kinplace_field out,
                                     kinplace_halo** halo);
kinplace_status kinplace_halo_exchange(kinplace_halo* halo);
kinplace_status kinplace_halo_begin(kinplace_halo* halo);
kinplace_status kinplace_halo_wait(kinplace_halo* halo);
void kinplace_halo_free(kinplace_halo* halo);

/* Changing and rebalancing */

typedef struct kinplace_migration kinplace_migration;

/* The links of `added` may also start from older entities, and then replace theirs. */
kinplace_status kinplace_change(kinplace_distribution* distribution, int64_t removed_count,
                                const int64_t* removed, const kinplace_entities* added,
                                kinplace_migration** migration);

typedef struct {
  size_t size;
  double imbalance;
  double steps;     /* entities move only if this many steps repay it */
  double move_cost; /* of one entity, or -1 for that of 10 steps of a mean entity */
  double speed;     /* this rank's, beside the others' */
  int64_t always;   /* 1 moves whatever the gain */
} kinplace_rebalance_options;
#define KINPLACE_REBALANCE_OPTIONS_INIT {sizeof(kinplace_rebalance_options), 0.03, 100, -1, 1, 0}

kinplace_status kinplace_rebalance(kinplace_distribution* distribution, kinplace_field costs,
                                   const kinplace_rebalance_options* options,
                                   kinplace_migration** migration);

/* Local. How many entities changed their rank, on all ranks together; 0 for NULL. */
int64_t kinplace_moved(const kinplace_migration* migration);
kinplace_status kinplace_migrate(const kinplace_migration* migration, kinplace_field values,
                                 kinplace_field out);
/* A ragged field is a count for each entity, and a gapless field on the host with a row for each
 * value. Migrate the counts first, as a field, to learn the size of `out`. */
kinplace_status kinplace_migrate_ragged(const kinplace_migration* migration, int64_t entity_count,
                                        const int64_t* counts, kinplace_field values,
                                        kinplace_field out);
void kinplace_migration_free(kinplace_migration* migration);

/* Checkpoints */

typedef struct kinplace_writer kinplace_writer;

kinplace_status kinplace_writer_create(const kinplace_distribution* distribution, const char* path,
                                       kinplace_writer** writer);
kinplace_status kinplace_write_field(kinplace_writer* writer, const char* name,
                                     kinplace_field values);
kinplace_status kinplace_write_ragged(kinplace_writer* writer, const char* name,
                                      int64_t entity_count, const int64_t* counts,
                                      kinplace_field values);
kinplace_status kinplace_write_value(kinplace_writer* writer, const char* name, const void* value,
                                     size_t size);
/* Fails if a write has, and then an older file stays. */
kinplace_status kinplace_commit(kinplace_writer* writer);
/* Discards what was not committed. */
void kinplace_writer_free(kinplace_writer* writer);

typedef struct kinplace_reader kinplace_reader;

/* Verifies the whole file. Read the fields before the distribution changes. */
kinplace_status kinplace_reader_create(MPI_Comm comm, const char* path, kinplace_reader** reader,
                                       kinplace_distribution** distribution);
kinplace_status kinplace_read_field(const kinplace_reader* reader, const char* name,
                                    kinplace_field out);
/* The counts of a ragged field, whose sum is the rows of `out` below. */
kinplace_status kinplace_read_counts(const kinplace_reader* reader, const char* name,
                                     int64_t entity_count, int64_t* counts);
kinplace_status kinplace_read_ragged(const kinplace_reader* reader, const char* name,
                                     kinplace_field out);
/* Local. */
kinplace_status kinplace_read_value(const kinplace_reader* reader, const char* name, void* value,
                                    size_t size);
void kinplace_reader_free(kinplace_reader* reader);

/* Exact sums, with the same bits on any number of ranks */

/* Of all values of all ranks, whose counts may differ. */
kinplace_status kinplace_exact_sum(MPI_Comm comm, int64_t count, const double* values, double* sum);
/* MPI_Reduce with MPI_SUM, or for KINPLACE_ALL_RANKS MPI_Allreduce. `sums` may be `values`, and
 * NULL on ranks that get none. */
kinplace_status kinplace_exact_reduce(MPI_Comm comm, int64_t count, const double* values,
                                      double* sums, int root);

#ifdef __cplusplus
}
#endif

#endif
