/* The MPI runtime's C99 API: reductions, halo exchanges, rebalancing and checkpoints for entities
 * that are distributed over ranks. It follows the conventions of <kinplace/kinplace.h>. This sums
 * the masses of all ranks' entities, leaving out the checks of each status:
 *
 *   kinplace_entities mine = {sizeof mine, count, ids, link_count, parent_links, 0, NULL};
 *   kinplace_distribution* cells;
 *   kinplace_distribution_create(MPI_COMM_WORLD, &mine, &cells);
 *   kinplace_field field = kinplace_doubles(mass, count, 1);
 *   kinplace_total(cells, field, KINPLACE_SUM, KINPLACE_ALL_RANKS, &total_mass);
 *
 * Calls are collective unless marked local, and return the same status on every rank, whichever
 * rank passed a bad argument. The exception is a null first argument (the handle or communicator),
 * which a rank cannot report to the others. Every rank frees its handles before MPI_Finalize. */
#ifndef KINPLACE_KINPLACE_MPI_H
#define KINPLACE_KINPLACE_MPI_H

#include <mpi.h>

#include <kinplace/kinplace.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields */

enum { KINPLACE_DOUBLES = 1, KINPLACE_FLOATS = 2, KINPLACE_INTEGERS = 3 };

/* A view of the caller's array, with a row for each entity, optionally followed by one per ghost.
 * Calls write to fields named `out`. Set the strides to view columns, or one member of structs. */
typedef struct {
  const void* data;
  int64_t rows;
  int64_t cols;
  int64_t element_size; /* the element size and both strides are in bytes */
  int64_t row_stride;
  int64_t col_stride;
  int64_t holds_doubles; /* one of the three types above, which arithmetic needs, or else 0 */
} kinplace_field;

/* Return a field that views a row-major array of elements of any type, or of numbers. */
kinplace_field kinplace_elements(const void* data, int64_t rows, int64_t cols,
                                 int64_t element_size);
kinplace_field kinplace_doubles(const double* data, int64_t rows, int64_t cols);
kinplace_field kinplace_floats(const float* data, int64_t rows, int64_t cols);
kinplace_field kinplace_integers(const int64_t* data, int64_t rows, int64_t cols);

/* Distributions */

typedef struct kinplace_distribution kinplace_distribution;

/* A link, by id, from one of this rank's entities to its parent or neighbour on any rank. */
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

/* Creates a distribution from the entities that each rank passes as its own. */
kinplace_status kinplace_distribution_create(MPI_Comm comm, const kinplace_entities* entities,
                                             kinplace_distribution** distribution);
/* Distributes rank 0's hierarchy by rank 0's plan. An entity's id is its position, from 0. */
kinplace_status kinplace_distribute(MPI_Comm comm, const kinplace_hierarchy* hierarchy,
                                    int32_t count, const int32_t* plan,
                                    kinplace_distribution** distribution);
void kinplace_distribution_free(kinplace_distribution* distribution);

enum { KINPLACE_CPU = 0, KINPLACE_CUDA = 1 };

/* Sets the device on which operations run and fields may be stored. If `threads` is 0, this rank
 * uses its share of the host's cores. */
kinplace_status kinplace_set_device(kinplace_distribution* distribution, int device, int threads);
/* Makes operations follow your work on `stream`, a cudaStream_t, in place of that on the default
 * stream, until the device is set again. Set it to null before you destroy the stream. Local. */
kinplace_status kinplace_set_stream(kinplace_distribution* distribution, void* stream);

/* The entities on this rank. The distribution owns the arrays, which last until it changes. */
typedef struct {
  size_t size;
  int64_t entity_count;
  const int64_t* entities;
  int64_t ghost_count;
  const int64_t* ghosts;
  /* Entity i's neighbours are the rows from neighbour_offsets[i] up to neighbour_offsets[i + 1]. */
  const int64_t* neighbour_offsets;
  const int32_t* neighbour_rows;
  /* The ids and the rows of this rank's entities that have children. */
  int64_t parent_count;
  const int64_t* parents;
  const int32_t* parent_rows;
  /* The parents of this rank's entities, whichever rank owns them, by ascending id. */
  int64_t family_count;
  const int64_t* families;
} kinplace_share;
#define KINPLACE_SHARE_INIT \
  {sizeof(kinplace_share), 0, NULL, 0, NULL, NULL, NULL, 0, NULL, NULL, 0, NULL}

/* Fills `share` with what this rank holds. Local. */
kinplace_status kinplace_get_share(const kinplace_distribution* distribution,
                                   kinplace_share* share);

/* The arrays of kinplace_share on the distribution's device, for your own kernels. They last until
 * the distribution or its device changes. */
typedef struct {
  size_t size;
  const int64_t* entities;
  const int64_t* ghosts;
  const int64_t* neighbour_offsets;
  const int32_t* neighbour_rows;
  const int64_t* parents;
  const int32_t* parent_rows;
  const int64_t* families;
  /* Family i's children on this rank are the rows from child_offsets[i] up to the next offset. */
  const int64_t* child_offsets;
  const int32_t* child_rows;
} kinplace_device_links;
#define KINPLACE_DEVICE_LINKS_INIT \
  {sizeof(kinplace_device_links), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL}

/* Fills `links`, and uploads the arrays the first time. Local. */
kinplace_status kinplace_get_device_links(const kinplace_distribution* distribution,
                                          kinplace_device_links* links);
/* Copies up to `room` of this rank's parent links, and sets `count` to how many it has. Local. */
kinplace_status kinplace_get_parent_links(const kinplace_distribution* distribution, int64_t room,
                                          kinplace_link* links, int64_t* count);

/* Operations. A result for parents has one row for each of kinplace_share's `parents`. Results
 * have the type of the field of values, so `value` points to a double, a float or an int64_t. */

enum { KINPLACE_SUM = 0, KINPLACE_MIN = 1, KINPLACE_MAX = 2, KINPLACE_MEAN = 3 };
/* Pass this as `root` to give the result to every rank. */
enum { KINPLACE_ALL_RANKS = -1 };

kinplace_status kinplace_reduce_to_parents(kinplace_distribution* distribution,
                                           kinplace_field values, kinplace_field out, int op);
kinplace_status kinplace_reduce_subtrees(kinplace_distribution* distribution, kinplace_field values,
                                         kinplace_field out, int op);
kinplace_status kinplace_broadcast_to_children(kinplace_distribution* distribution,
                                               kinplace_field values, kinplace_field out);
kinplace_status kinplace_total(kinplace_distribution* distribution, kinplace_field values, int op,
                               int root, void* value);
kinplace_status kinplace_dot(kinplace_distribution* distribution, kinplace_field x,
                             kinplace_field y, int root, void* value);
/* Finds the minimum (`op` is KINPLACE_MIN) or the maximum (KINPLACE_MAX). `entity` is set to the
 * lowest id that has this value, and is left unchanged if no entity has it. */
kinplace_status kinplace_extremum(kinplace_distribution* distribution, kinplace_field values,
                                  int op, int root, void* value, int64_t* entity);

/* Nonblocking operations. Either the begin call or kinplace_wait may report an error. Do not touch
 * an operation's fields, its inputs included, until kinplace_wait returns. */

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
/* Completes the operation and stores any results. Frees `pending` and sets it to NULL. */
kinplace_status kinplace_wait(kinplace_pending** pending, void* value, int64_t* entity);

/* Sweeps, which add to each row of a field of doubles the finished rows of the entity's children
 * (up) or parents (down). Arrays for links are in the order of kinplace_get_parent_links. */

typedef struct kinplace_sweep kinplace_sweep;

/* Which matrix multiplies the row that a link carries. */
enum {
  KINPLACE_NO_MATRICES = 0,
  KINPLACE_SHARED = 1,    /* there is one for all links */
  KINPLACE_BY_PARENT = 2, /* there is one for each of kinplace_share's `families` */
  KINPLACE_BY_CHILD = 3,  /* there is one for each of its `entities` */
  KINPLACE_FROM_TABLE = 4 /* link i has matrix number choices[i] */
};

/* Is called on `count` entities whose sums are complete, before their rows are passed on. It may
 * change `values`, whose row i has `cols` numbers and belongs to the entity in row rows[i]. If it
 * does not return 0, the sweep writes nothing and gives KINPLACE_OTHER_ERROR on all ranks. */
typedef int (*kinplace_on_ready)(void* context, int64_t count, const int32_t* rows, int64_t cols,
                                 double* values);

typedef struct {
  size_t size;
  int64_t matrix_choice;
  int64_t matrix_count;
  int64_t matrix_size;    /* the rows and columns of a matrix, which equal the field's columns */
  const double* matrices; /* row-major, one after another; a link turns the row r into r * M */
  int64_t transposed;     /* 1 to use the transpose of each matrix */
  int64_t choice_count;
  const int32_t* choices;
  int64_t scalar_count; /* the number of links, or -1 if they have no scalars */
  const double* scalars;
  int64_t op; /* KINPLACE_SUM, KINPLACE_MIN or KINPLACE_MAX */
  kinplace_on_ready on_ready;
  void* context;
} kinplace_sweep_options;
#define KINPLACE_SWEEP_OPTIONS_INIT \
  {sizeof(kinplace_sweep_options), 0, 0, 0, NULL, 0, 0, NULL, -1, NULL, KINPLACE_SUM, NULL, NULL}

/* Sets up sweeps. Make a new one after the distribution has changed. */
kinplace_status kinplace_sweep_create(const kinplace_distribution* distribution,
                                      kinplace_sweep** sweep);
kinplace_status kinplace_sweep_up(kinplace_sweep* sweep, kinplace_field out,
                                  const kinplace_sweep_options* options);
kinplace_status kinplace_sweep_down(kinplace_sweep* sweep, kinplace_field out,
                                    const kinplace_sweep_options* options);
void kinplace_sweep_free(kinplace_sweep* sweep);

/* Halos */

typedef struct kinplace_halo kinplace_halo;

/* Sets up ghost exchanges for `out`, which has entity rows, then ghost rows, and must not move. */
kinplace_status kinplace_halo_create(const kinplace_distribution* distribution, kinplace_field out,
                                     kinplace_halo** halo);
kinplace_status kinplace_halo_exchange(kinplace_halo* halo);
kinplace_status kinplace_halo_begin(kinplace_halo* halo);
kinplace_status kinplace_halo_wait(kinplace_halo* halo);
void kinplace_halo_free(kinplace_halo* halo);

/* The reverse of a halo combines the ghosts' rows of `out` into their owners' rows. `op` is
 * KINPLACE_SUM, KINPLACE_MIN or KINPLACE_MAX. */

typedef struct kinplace_reverse_halo kinplace_reverse_halo;

kinplace_status kinplace_reverse_halo_create(const kinplace_distribution* distribution,
                                             kinplace_field out, int op,
                                             kinplace_reverse_halo** halo);
kinplace_status kinplace_reverse_halo_exchange(kinplace_reverse_halo* halo);
kinplace_status kinplace_reverse_halo_begin(kinplace_reverse_halo* halo);
kinplace_status kinplace_reverse_halo_wait(kinplace_reverse_halo* halo);
void kinplace_reverse_halo_free(kinplace_reverse_halo* halo);

/* The halo exchange for a ragged field, which is passed as to kinplace_migrate_ragged. `out` gets
 * the entities' values and then the ghosts'. Exchange the counts first, to learn its size. */
kinplace_status kinplace_exchange_ragged(const kinplace_distribution* distribution,
                                         int64_t entity_count, const int64_t* counts,
                                         kinplace_field values, kinplace_field out);

/* Assembly, which combines contributions exactly into their targets on any rank */

typedef struct kinplace_assembly kinplace_assembly;

/* Contribution i goes to rows[i], which is an entity's or a ghost's row, or -1 for nowhere. */
kinplace_status kinplace_assembly_to_rows(const kinplace_distribution* distribution, int64_t count,
                                          const int32_t* rows, kinplace_assembly** assembly);
kinplace_status kinplace_assembly_to_entities(const kinplace_distribution* distribution,
                                              int64_t count, const int64_t* ids,
                                              kinplace_assembly** assembly);
/* The targets are neighbour links, and a result has a row for each of `neighbour_rows`. */
kinplace_status kinplace_assembly_to_links(const kinplace_distribution* distribution, int64_t count,
                                           const kinplace_link* links,
                                           kinplace_assembly** assembly);
/* The first call combines `values` with what is in `out`, and the second overwrites it. */
kinplace_status kinplace_assembly_add(const kinplace_assembly* assembly, kinplace_field values,
                                      kinplace_field out, int op);
kinplace_status kinplace_assembly_reduce(const kinplace_assembly* assembly, kinplace_field values,
                                         kinplace_field out, int op);
void kinplace_assembly_free(kinplace_assembly* assembly);

/* Sparse matrices of doubles or floats, with an entry for each neighbour link */

typedef struct kinplace_matrix kinplace_matrix;

/* Copies a coefficient for each of kinplace_share's `neighbour_rows`. */
kinplace_status kinplace_matrix_create(const kinplace_distribution* distribution,
                                       kinplace_field coefficients, kinplace_matrix** matrix);
/* Gives link k of every entity the coefficient k. An entity has a link for each, or no links. */
kinplace_status kinplace_stencil_create(const kinplace_distribution* distribution,
                                        kinplace_field coefficients, kinplace_matrix** matrix);
kinplace_status kinplace_set_coefficients(kinplace_matrix* matrix, kinplace_field coefficients);
kinplace_status kinplace_multiply(kinplace_matrix* matrix, kinplace_field x, kinplace_field out);
void kinplace_matrix_free(kinplace_matrix* matrix);

/* Finding entities, and sending data to them */

/* Returns the number of entities on all ranks, or 0 for NULL. Local. */
int64_t kinplace_global_count(const kinplace_distribution* distribution);
/* Finds the row of each id among this rank's entities and ghosts, or -1. Local. */
kinplace_status kinplace_row_of(const kinplace_distribution* distribution, int64_t count,
                                const int64_t* ids, int32_t* rows);
/* Finds the rank that owns each id, or -1. */
kinplace_status kinplace_owner_of(const kinplace_distribution* distribution, int64_t count,
                                  const int64_t* ids, int32_t* ranks);
/* Makes ghosts of the ids that other ranks own, in place of the last request. Unless `rows` is NULL
 * it gets the row of each id. This changes the distribution. */
kinplace_status kinplace_request_ghosts(kinplace_distribution* distribution, int64_t count,
                                        const int64_t* ids, int32_t* rows);

typedef struct kinplace_records kinplace_records;

/* Sends row i of `values` to the owner of ids[i], and keeps the rows that arrive in `records`. */
kinplace_status kinplace_send_to_owners(const kinplace_distribution* distribution, int64_t count,
                                        const int64_t* ids, kinplace_field values,
                                        kinplace_records** records);
/* Returns how many records have arrived on this rank, or 0 for NULL. Local. */
int64_t kinplace_record_count(const kinplace_records* records);
/* Copies the records as a ragged field: a count for each entity, and the contiguous rows. Local. */
kinplace_status kinplace_get_records(const kinplace_records* records, int64_t entity_count,
                                     int64_t* counts, kinplace_field out);
void kinplace_records_free(kinplace_records* records);

/* These copy a field to and from a whole one, which has a row for each entity by ascending id on
 * `root`, and no rows on the other ranks. For a ragged field, pass the counts through first. */
kinplace_status kinplace_gather(const kinplace_distribution* distribution, kinplace_field values,
                                kinplace_field out, int root);
kinplace_status kinplace_scatter(const kinplace_distribution* distribution, kinplace_field values,
                                 kinplace_field out, int root);
kinplace_status kinplace_gather_ragged(const kinplace_distribution* distribution,
                                       int64_t entity_count, const int64_t* counts,
                                       kinplace_field values, kinplace_field out, int root);
kinplace_status kinplace_scatter_ragged(const kinplace_distribution* distribution,
                                        int64_t entity_count, const int64_t* counts,
                                        kinplace_field values, kinplace_field out, int root);

/* Changing and rebalancing */

typedef struct kinplace_migration kinplace_migration;

/* Removes and adds entities. Links in `added` from an existing entity replace its old links. */
kinplace_status kinplace_change(kinplace_distribution* distribution, int64_t removed_count,
                                const int64_t* removed, const kinplace_entities* added,
                                kinplace_migration** migration);

/* The entities that lose all their old links to parents, and those that lose all to neighbours. */
typedef struct {
  size_t size;
  int64_t parent_count;
  const int64_t* parents;
  int64_t neighbour_count;
  const int64_t* neighbours;
} kinplace_cleared;
#define KINPLACE_CLEARED_INIT {sizeof(kinplace_cleared), 0, NULL, 0, NULL}

kinplace_status kinplace_change_and_clear(kinplace_distribution* distribution,
                                          int64_t removed_count, const int64_t* removed,
                                          const kinplace_entities* added,
                                          const kinplace_cleared* cleared,
                                          kinplace_migration** migration);

/* Moves each entity to the rank at its position in `ranks`. */
kinplace_status kinplace_migrate_to(kinplace_distribution* distribution, int64_t count,
                                    const int32_t* ranks, kinplace_migration** migration);

typedef struct {
  size_t size;
  double imbalance;
  double steps;     /* entities move only if the gain over this many steps exceeds the cost */
  double move_cost; /* the cost of moving one entity, or -1 for 10 steps of a mean entity */
  double speed;     /* this rank's speed relative to the other ranks */
  int64_t always;   /* 1 to move entities however small the gain */
} kinplace_rebalance_options;
#define KINPLACE_REBALANCE_OPTIONS_INIT {sizeof(kinplace_rebalance_options), 0.03, 100, -1, 1, 0}

/* Balances each column of `costs`, which holds doubles. */
kinplace_status kinplace_rebalance(kinplace_distribution* distribution, kinplace_field costs,
                                   const kinplace_rebalance_options* options,
                                   kinplace_migration** migration);

/* Says that an entity must be on a rank. */
typedef struct {
  int64_t entity;
  int64_t rank;
} kinplace_pin;

/* Puts an entity in a group, which is any number. An entity may be in several groups. */
typedef struct {
  int64_t entity;
  int64_t group;
} kinplace_membership;

/* Hard constraints on this rank's own entities, which are named by id. They hold for one call. */
typedef struct {
  size_t size;
  int64_t memory_count;  /* the number of entities, or 0 */
  const int64_t* memory; /* the bytes that each entity needs */
  int64_t memory_cap;    /* the most bytes that this rank's entities may need, or -1 for any */
  int64_t pin_count;
  const kinplace_pin* pins;
  int64_t together_count;
  const kinplace_membership* together; /* a group's members end up on one rank */
  int64_t apart_count;
  const kinplace_membership* apart; /* a group's members end up on different ranks */
} kinplace_rebalance_constraints;
#define KINPLACE_REBALANCE_CONSTRAINTS_INIT \
  {sizeof(kinplace_rebalance_constraints), 0, NULL, -1, 0, NULL, 0, NULL, 0, NULL}

/* Gives KINPLACE_CONFLICT_ERROR, and moves nothing, if the constraints cannot be met. */
kinplace_status kinplace_rebalance_constrained(kinplace_distribution* distribution,
                                               kinplace_field costs,
                                               const kinplace_rebalance_options* options,
                                               const kinplace_rebalance_constraints* constraints,
                                               kinplace_migration** migration);

/* How even the loads are after a rebalance, on all ranks alike. The migration owns the arrays. */
typedef struct {
  size_t size;
  int64_t cost_count; /* 0 if the migration came from any other call */
  /* For each cost, the fraction by which the slowest rank's load exceeds its share. */
  const double* imbalance;
  int64_t balanced;  /* 1 if every cost is within its limit */
  const char* cause; /* why a limit was missed, or "" */
} kinplace_balance_report;
#define KINPLACE_BALANCE_REPORT_INIT {sizeof(kinplace_balance_report), 0, NULL, 0, NULL}

/* Fills `report` with the balance that was reached. Local. */
kinplace_status kinplace_get_balance(const kinplace_migration* migration,
                                     kinplace_balance_report* report);

/* Returns how many entities changed rank, summed over all ranks, or 0 for NULL. Local. */
int64_t kinplace_moved(const kinplace_migration* migration);
kinplace_status kinplace_migrate(const kinplace_migration* migration, kinplace_field values,
                                 kinplace_field out);
/* Migrates a ragged field: a count for each entity, and a contiguous field with a
 * row for each value. Migrate the counts first, as a plain field, to learn the size of `out`. */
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
/* Completes the checkpoint. If any write failed, this fails too and an older file is kept. */
kinplace_status kinplace_commit(kinplace_writer* writer);
/* Frees the writer, and discards the checkpoint unless it was committed. */
void kinplace_writer_free(kinplace_writer* writer);

typedef struct kinplace_reader kinplace_reader;

/* Opens a checkpoint and verifies all of it. Read its fields before the distribution changes. */
kinplace_status kinplace_reader_create(MPI_Comm comm, const char* path, kinplace_reader** reader,
                                       kinplace_distribution** distribution);
kinplace_status kinplace_read_field(const kinplace_reader* reader, const char* name,
                                    kinplace_field out);
/* Reads the counts of a ragged field. Their sum is how many rows kinplace_read_ragged fills. */
kinplace_status kinplace_read_counts(const kinplace_reader* reader, const char* name,
                                     int64_t entity_count, int64_t* counts);
kinplace_status kinplace_read_ragged(const kinplace_reader* reader, const char* name,
                                     kinplace_field out);
/* Reads a value that kinplace_write_value stored. Local. */
kinplace_status kinplace_read_value(const kinplace_reader* reader, const char* name, void* value,
                                    size_t size);
void kinplace_reader_free(kinplace_reader* reader);

/* Exact sums, with the same bits on any number of ranks */

/* Sums all values of all ranks. Each rank may pass a different `count`. */
kinplace_status kinplace_exact_sum(MPI_Comm comm, int64_t count, const double* values, double* sum);
/* Sums elementwise, like MPI_Reduce with MPI_SUM, or like MPI_Allreduce for KINPLACE_ALL_RANKS.
 * `sums` may be the same array as `values`, and may be NULL on ranks that get no result. */
kinplace_status kinplace_exact_reduce(MPI_Comm comm, int64_t count, const double* values,
                                      double* sums, int root);
/* The same two for numbers of any of the three types, in contiguous fields in host memory. `sum`
 * points to a number of the field's type. Ranks that get no result may pass any field as `out`. */
kinplace_status kinplace_exact_sum_field(MPI_Comm comm, kinplace_field values, void* sum);
kinplace_status kinplace_exact_reduce_field(MPI_Comm comm, kinplace_field values,
                                            kinplace_field out, int root);

#ifdef __cplusplus
}
#endif

#endif
