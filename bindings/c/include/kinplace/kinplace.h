/* The planner's C99 API, which places a hierarchy's entities on nodes and needs no MPI. Each call
 * does what the C++ function of that name in <kinplace/partition.hpp> does. This plans `count`
 * entities for 8 nodes, leaving out the checks of each status:
 *
 *   kinplace_hierarchy* hierarchy;
 *   kinplace_machine* machine;
 *   kinplace_read_hierarchy("cells.csv", NULL, &hierarchy);
 *   kinplace_machine_create(8, NULL, &machine);
 *   kinplace_make_plan(hierarchy, machine, NULL, count, node_of);
 *
 * A call that creates a handle sets it to NULL if it fails. Freeing NULL does nothing, and handles
 * may be freed in any order.
 *
 * Structs that begin with `size` may gain members. Start each from its _INIT macro; a program built
 * today then keeps working. Passing NULL for options gives the defaults.
 *
 * Arrays may be NULL where their count is 0, and results that are not wanted may be NULL. */
#ifndef KINPLACE_KINPLACE_H
#define KINPLACE_KINPLACE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Status */

typedef int kinplace_status;
enum {
  KINPLACE_OK = 0,
  KINPLACE_INPUT_ERROR = 1,    /* an argument or a file cannot be used as given */
  KINPLACE_SHAPE_ERROR = 2,    /* arrays do not fit, or ranks disagree; nothing was written */
  KINPLACE_OUTPUT_ERROR = 3,   /* writing failed; an older file is untouched */
  KINPLACE_CONFLICT_ERROR = 4, /* no plan was found that meets the hard constraints */
  KINPLACE_DEVICE_ERROR = 5,
  KINPLACE_MEMORY_ERROR = 6,
  KINPLACE_OTHER_ERROR = 7,
  KINPLACE_OVERFLOW_ERROR = 8 /* a sum of integers does not fit in 64 bits; nothing was written */
};

/* Return the error message and the warnings (one per line) of this thread's last call that returned
 * a status, or "" if it had none. The text is valid until the next such call. */
const char* kinplace_last_error(void);
const char* kinplace_last_warnings(void);

/* Hierarchies */

typedef struct kinplace_builder kinplace_builder;
typedef struct kinplace_hierarchy kinplace_hierarchy;

/* Starts a hierarchy of `count` entities, which the builder's calls number from `first` (0 or 1).
 * If `names` is NULL, entities are named by their numbers. If `weights` is NULL, each weighs 1. */
kinplace_status kinplace_builder_create(int32_t count, int32_t first, const char* const* names,
                                        const double* weights, kinplace_builder** builder);
/* Gives each of the `count` entities one more weight, which plans balance separately. `name` is for
 * messages, and may be NULL. */
kinplace_status kinplace_add_weights(kinplace_builder* builder, const char* name, int32_t count,
                                     const double* weights);
kinplace_status kinplace_add_links(kinplace_builder* builder, int64_t count,
                                   const int32_t* children, const int32_t* parents);
/* Adds a family with no parent, such as a graph's edge. */
kinplace_status kinplace_add_family(kinplace_builder* builder, int64_t count,
                                    const int32_t* members, double weight);
kinplace_status kinplace_set_family_weight(kinplace_builder* builder, int32_t parent,
                                           double weight);

typedef struct {
  size_t size;
  int64_t memory;       /* the bytes of its node's memory that the entity uses */
  const char* pin;      /* the name of the node or host that it must be on */
  const char* together; /* space-separated labels; entities that share one share a node */
  const char* apart;    /* space-separated labels; entities that share one get different hosts */
  const char* needs;    /* space-separated tags that its node must have */
} kinplace_constraints;
#define KINPLACE_CONSTRAINTS_INIT {sizeof(kinplace_constraints), 0, NULL, NULL, NULL, NULL}

kinplace_status kinplace_constrain(kinplace_builder* builder, int32_t entity,
                                   const kinplace_constraints* constraints);
/* Creates the hierarchy. The builder is left with no entities, even if the call fails. */
kinplace_status kinplace_build(kinplace_builder* builder, kinplace_hierarchy** hierarchy);
void kinplace_builder_free(kinplace_builder* builder);

/* The optional parts of a graph or hypergraph in compressed sparse row form. NULL weights are 1. */
typedef struct {
  size_t size;
  const double* weights;        /* all weights of the first entity, then of the second, and so on */
  int64_t weight_count;         /* the number of weights of each entity */
  const double* family_weights; /* one for each of a graph's `neighbours`, or for each net */
  int64_t first;                /* the number of the first entity and of the first offset, 0 or 1 */
} kinplace_csr_options;
#define KINPLACE_CSR_OPTIONS_INIT {sizeof(kinplace_csr_options), NULL, 1, NULL, 0}

/* Makes a hierarchy of a graph, as METIS takes it. `offsets` has count + 1 elements, and
 * `neighbours` has `length`. Each edge is listed at both ends, and no entity lists itself. */
kinplace_status kinplace_graph_from_csr(int32_t count, const int64_t* offsets, int64_t length,
                                        const int32_t* neighbours,
                                        const kinplace_csr_options* options,
                                        kinplace_hierarchy** hierarchy);
/* Makes a hierarchy of a hypergraph with `count` entities, as hMETIS takes it. `offsets` has
 * net_count + 1 elements, and `members` has `length`. */
kinplace_status kinplace_hypergraph_from_csr(int32_t count, int32_t net_count,
                                             const int64_t* offsets, int64_t length,
                                             const int32_t* members,
                                             const kinplace_csr_options* options,
                                             kinplace_hierarchy** hierarchy);

/* Options for reading a hierarchy. A NULL format or column name is detected from the file. */
typedef struct {
  size_t size;
  const char* format;
  const char* id_column;
  const char* parent_column;
  const char* weight_column;
  /* These four act as the command-line flags of the same names, and also apply to constraints and
   * plans that are read for this hierarchy later. `decimal` is "point" or "comma". */
  const char* encoding;
  const char* decimal;
  const char* parent_separator;
  int64_t literal;
  /* The headers of the columns of further weights, each of which plans balance separately. */
  int64_t further_weight_count;
  const char* const* further_weight_columns;
} kinplace_read_options;
#define KINPLACE_READ_OPTIONS_INIT \
  {sizeof(kinplace_read_options), NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL}

kinplace_status kinplace_read_hierarchy(const char* path, const kinplace_read_options* options,
                                        kinplace_hierarchy** hierarchy);
/* Adds the constraints of a CSV file to the hierarchy's own. */
kinplace_status kinplace_read_constraints(const char* path, kinplace_hierarchy* hierarchy);
/* Returns the number of entities, or 0 if `hierarchy` is NULL. */
int32_t kinplace_entity_count(const kinplace_hierarchy* hierarchy);
/* Returns the number of weights of each entity, or 0 if `hierarchy` is NULL. */
int32_t kinplace_weight_count(const kinplace_hierarchy* hierarchy);
/* Gets the name of `entity` (from 0). It has no final NUL, and lives as long as the hierarchy. */
kinplace_status kinplace_entity_name(const kinplace_hierarchy* hierarchy, int32_t entity,
                                     const char** name, size_t* length);
void kinplace_hierarchy_free(kinplace_hierarchy* hierarchy);

/* Machines */

typedef struct kinplace_machine kinplace_machine;

/* The properties of a machine's nodes. Each array has one element per node, or is NULL. */
typedef struct {
  size_t size;
  const char* const* names; /* if NULL, nodes are named by their numbers, from 0 */
  const double* speeds;
  const int64_t* memory; /* bytes, or -1 for no limit */
  const int32_t* gpus;
  const char* const* hosts;
  const char* const* tags; /* each node's tags, separated by spaces */
} kinplace_nodes;
#define KINPLACE_NODES_INIT {sizeof(kinplace_nodes), NULL, NULL, NULL, NULL, NULL, NULL}

/* Creates a machine of `count` nodes. If `nodes` is NULL, all of them are equal. */
kinplace_status kinplace_machine_create(int32_t count, const kinplace_nodes* nodes,
                                        kinplace_machine** machine);
kinplace_status kinplace_read_machine(const char* path, kinplace_machine** machine);
/* Returns the number of nodes, or 0 if `machine` is NULL. */
int32_t kinplace_node_count(const kinplace_machine* machine);
void kinplace_machine_free(kinplace_machine* machine);

/* Plans. A plan is an array that holds the node (from 0) of each of the `count` entities. */

enum { KINPLACE_SIBLINGS = 0, KINPLACE_TRAFFIC = 1 };
enum { KINPLACE_FAST = 0, KINPLACE_STANDARD = 1, KINPLACE_BEST = 2 };
/* In an old plan, these values mark an entity that is new, and one whose node is gone. */
enum { KINPLACE_NEW_ENTITY = -1, KINPLACE_LOST_NODE = -2 };

typedef struct {
  size_t size;
  int64_t objective;
  int64_t effort;
  double imbalance;
  double max_moved; /* the fraction of the total weight that kinplace_replan may move */
  uint64_t seed;
  int64_t threads;   /* 0 uses every core */
  double min_load;   /* the fraction of its share of each weight that every node gets at least */
  int64_t connected; /* 1 keeps each node's entities connected, within each component */
} kinplace_plan_options;
#define KINPLACE_PLAN_OPTIONS_INIT \
  {sizeof(kinplace_plan_options), KINPLACE_SIBLINGS, KINPLACE_STANDARD, 0.03, 1, 0, 0, 0, 0}

kinplace_status kinplace_make_plan(const kinplace_hierarchy* hierarchy,
                                   const kinplace_machine* machine,
                                   const kinplace_plan_options* options, int32_t count,
                                   int32_t* plan);
/* Replaces the old `plan` with a new one. `moved` gets the fraction of the weight that moved. */
kinplace_status kinplace_replan(const kinplace_hierarchy* hierarchy,
                                const kinplace_machine* machine,
                                const kinplace_plan_options* options, int32_t count, int32_t* plan,
                                double* moved);

typedef struct {
  size_t size;
  double splits;
  double strays;
  double traffic;
  double lower_bound; /* NaN if the plan misses the load limits */
  double max_load;    /* of the first weight, as are `limit` and `min_load` */
  double limit;
  /* 1 if every weight is balanced, or 0 with the cause in kinplace_last_warnings() */
  int64_t balanced;
  int64_t constraints_hold;   /* 1, or 0 with a broken one in kinplace_last_warnings() */
  double min_load;            /* the load of the lightest node */
  int64_t disconnected_nodes; /* counted only if the options ask for `connected` */
} kinplace_score;
#define KINPLACE_SCORE_INIT {sizeof(kinplace_score), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

kinplace_status kinplace_score_plan(const kinplace_hierarchy* hierarchy,
                                    const kinplace_machine* machine,
                                    const kinplace_plan_options* options, int32_t count,
                                    const int32_t* plan, kinplace_score* score);
/* Scores as kinplace_score_plan does, but gives the loads of weight number `which`, from 0. */
kinplace_status kinplace_score_weight(const kinplace_hierarchy* hierarchy,
                                      const kinplace_machine* machine,
                                      const kinplace_plan_options* options, int32_t count,
                                      const int32_t* plan, int32_t which, kinplace_score* score);

kinplace_status kinplace_read_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                   const kinplace_machine* machine, int32_t count, int32_t* plan);
kinplace_status kinplace_read_old_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                       const kinplace_machine* machine, int32_t count,
                                       int32_t* plan);
kinplace_status kinplace_write_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                    const kinplace_machine* machine, int32_t count,
                                    const int32_t* plan);

#ifdef __cplusplus
}
#endif

#endif
