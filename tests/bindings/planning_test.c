/* Takes the folder of the example data, and a file to write. */
#include <math.h>

#include "check.h"

/* Entities 0 and 1 have the children 2 to 4 and 5 to 7, so two nodes need split nothing. */
enum { count = 8 };
static const int32_t children[] = {2, 3, 4, 5, 6, 7};
static const int32_t parents[] = {0, 0, 0, 1, 1, 1};

static kinplace_builder* two_families(void) {
  kinplace_builder* builder = NULL;
  OK(kinplace_builder_create(count, 0, NULL, NULL, &builder));
  OK(kinplace_add_links(builder, 6, children, parents));
  return builder;
}

static kinplace_hierarchy* finish(kinplace_builder* builder) {
  kinplace_hierarchy* hierarchy = NULL;
  OK(kinplace_build(builder, &hierarchy));
  kinplace_builder_free(builder);
  return hierarchy;
}

static void plans_and_scores_arrays(const kinplace_machine* pair) {
  kinplace_builder* builder = two_families();
  const int32_t edge[] = {2, 7};
  OK(kinplace_add_family(builder, 2, edge, 0.25));
  OK(kinplace_set_family_weight(builder, 1, 10));
  kinplace_hierarchy* hierarchy = finish(builder);

  int32_t plan[count];
  kinplace_score score = KINPLACE_SCORE_INIT;
  OK(kinplace_make_plan(hierarchy, pair, NULL, count, plan));
  OK(kinplace_score_plan(hierarchy, pair, NULL, count, plan, &score));
  CHECK(plan[0] == plan[4] && plan[1] == plan[5] && plan[0] != plan[1]);
  CHECK(score.splits == 0.25 && score.strays == 0 && score.balanced && score.max_load == 4);

  int32_t old[count] = {0, 1, 0, 0, 0, 1, 1, 0};
  OK(kinplace_score_plan(hierarchy, pair, NULL, count, old, &score));
  CHECK(score.traffic == 10 && !score.balanced && isnan(score.lower_bound) && score.limit == 4);
  CHECK(*kinplace_last_warnings() != '\0');
  double moved = -1;
  kinplace_plan_options options = KINPLACE_PLAN_OPTIONS_INIT;
  options.max_moved = 0;
  OK(kinplace_replan(hierarchy, pair, &options, count, old, &moved));
  CHECK(moved == 0 && old[7] == 0);
  OK(kinplace_replan(hierarchy, pair, NULL, count, old, &moved));
  CHECK(moved == 0.125 && old[7] == 1);
  kinplace_hierarchy_free(hierarchy);
}

static void balances_further_weights(const kinplace_machine* pair) {
  const double io[count] = {0, 0, 0.5, 0.5, 0.5, 0, 0, 0.5};
  const int32_t plan[count] = {0, 1, 0, 0, 0, 1, 1, 1};
  kinplace_builder* builder = two_families();
  FAILS(kinplace_add_weights(builder, "io", 7, io), KINPLACE_SHAPE_ERROR, "needs 8");
  OK(kinplace_add_weights(builder, "io", count, io));
  kinplace_hierarchy* hierarchy = finish(builder);
  CHECK(kinplace_weight_count(hierarchy) == 2);

  kinplace_score score = KINPLACE_SCORE_INIT;
  OK(kinplace_score_plan(hierarchy, pair, NULL, count, plan, &score));
  CHECK(score.max_load == 4 && score.min_load == 4 && !score.balanced);
  CHECK(strstr(kinplace_last_warnings(), "for 'io'") != NULL);
  OK(kinplace_score_weight(hierarchy, pair, NULL, count, plan, 1, &score));
  CHECK(score.max_load == 1.5 && score.limit == 1 && score.min_load == 0.5);
  FAILS(kinplace_score_weight(hierarchy, pair, NULL, count, plan, 2, &score), KINPLACE_INPUT_ERROR,
        "is 2");
  kinplace_hierarchy_free(hierarchy);
}

/* The path 0 - 1 - 2 - 3, whose edges weigh 5, 1 and 7. */
static void takes_csr_arrays(const kinplace_machine* pair) {
  const int64_t offsets[] = {0, 1, 3, 5, 6};
  const int32_t neighbours[] = {1, 0, 2, 1, 3, 2};
  const double edges[] = {5, 5, 1, 1, 7, 7};
  const double weights[] = {1, 2, 1, 3, 1, 3, 1, 2};
  kinplace_csr_options parts = KINPLACE_CSR_OPTIONS_INIT;
  parts.weights = weights;
  parts.weight_count = 2;
  parts.family_weights = edges;
  kinplace_hierarchy* graph = NULL;
  FAILS(kinplace_graph_from_csr(4, offsets, 5, neighbours, NULL, &graph), KINPLACE_INPUT_ERROR,
        "offsets runs from 0 to 6");
  FAILS(kinplace_graph_from_csr(4, NULL, 6, neighbours, NULL, &graph), KINPLACE_INPUT_ERROR,
        "null");
  OK(kinplace_graph_from_csr(4, offsets, 6, neighbours, &parts, &graph));

  int32_t plan[4];
  kinplace_score score = KINPLACE_SCORE_INIT;
  OK(kinplace_make_plan(graph, pair, NULL, 4, plan));
  OK(kinplace_score_weight(graph, pair, NULL, 4, plan, 1, &score));
  CHECK(score.splits == 1 && score.max_load == 5 && score.balanced);

  const int32_t ends_apart[] = {0, 1, 1, 0};
  kinplace_plan_options options = KINPLACE_PLAN_OPTIONS_INIT;
  options.imbalance = 0.5;
  options.connected = 1;
  OK(kinplace_score_plan(graph, pair, &options, 4, ends_apart, &score));
  CHECK(score.disconnected_nodes == 1 && score.balanced && *kinplace_last_warnings() != '\0');
  options.min_load = 1;
  OK(kinplace_score_plan(graph, pair, &options, 4, ends_apart, &score));
  CHECK(!score.balanced);
  kinplace_hierarchy_free(graph);

  /* As nets, the same rows are {1}, {0, 2}, {1, 3} and {2}, with the weights 5, 5, 1 and 1. */
  OK(kinplace_hypergraph_from_csr(4, 4, offsets, 6, neighbours, &parts, &graph));
  OK(kinplace_score_plan(graph, pair, NULL, 4, ends_apart, &score));
  CHECK(score.splits == 6);
  kinplace_hierarchy_free(graph);
}

static void honours_nodes_and_constraints(const kinplace_machine* pair) {
  const char* const names[] = {"slow", "fast"};
  const char* const tags[] = {NULL, " ssd  big"};
  const double speeds[] = {1, 3};
  kinplace_nodes nodes = KINPLACE_NODES_INIT;
  nodes.names = names;
  nodes.speeds = speeds;
  nodes.tags = tags;
  kinplace_machine* machine = NULL;
  OK(kinplace_machine_create(2, &nodes, &machine));

  kinplace_builder* builder = two_families();
  kinplace_constraints needs = KINPLACE_CONSTRAINTS_INIT;
  kinplace_constraints pin = KINPLACE_CONSTRAINTS_INIT;
  needs.needs = "big ssd";
  pin.pin = "slow";
  OK(kinplace_constrain(builder, 2, &needs));
  OK(kinplace_constrain(builder, 3, &pin));
  kinplace_hierarchy* hierarchy = finish(builder);

  int32_t plan[count];
  OK(kinplace_make_plan(hierarchy, machine, NULL, count, plan));
  CHECK(plan[2] == 1 && plan[3] == 0);
  CHECK(plan[0] + plan[1] + plan[4] + plan[5] + plan[6] + plan[7] == 5);
  kinplace_hierarchy_free(hierarchy);

  builder = two_families();
  kinplace_constraints apart = KINPLACE_CONSTRAINTS_INIT;
  apart.apart = "x";
  for (int32_t entity = 0; entity < 3; ++entity) {
    OK(kinplace_constrain(builder, entity, &apart));
  }
  hierarchy = finish(builder);
  FAILS(kinplace_make_plan(hierarchy, pair, NULL, count, plan), KINPLACE_CONFLICT_ERROR, "apart x");
  kinplace_hierarchy_free(hierarchy);
  kinplace_machine_free(machine);
}

static const char* in(const char* folder, const char* name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

static void plans_files(const char* data, const char* output) {
  kinplace_hierarchy* hierarchy = NULL;
  kinplace_machine* machine = NULL;
  OK(kinplace_read_hierarchy(in(data, "weather.csv"), NULL, &hierarchy));
  OK(kinplace_read_constraints(in(data, "weather_constraints.csv"), hierarchy));
  OK(kinplace_read_machine(in(data, "weather_nodes.csv"), &machine));
  CHECK(kinplace_entity_count(hierarchy) == 15 && kinplace_node_count(machine) == 3);
  const char* name = "";
  size_t length = 0;
  OK(kinplace_entity_name(hierarchy, 14, &name, &length));
  CHECK(length == 7 && strncmp(name, "archive", length) == 0);

  int32_t plan[15];
  int32_t read[2][15];
  OK(kinplace_make_plan(hierarchy, machine, NULL, 15, plan));
  CHECK(plan[14] == 2 && plan[2] == plan[12]); /* the pin, and the pair that belongs together */
  OK(kinplace_write_plan(output, hierarchy, machine, 15, plan));
  OK(kinplace_read_plan(output, hierarchy, machine, 15, read[0]));
  OK(kinplace_read_old_plan(output, hierarchy, machine, 15, read[1]));
  CHECK(memcmp(read[0], plan, sizeof plan) == 0 && memcmp(read[1], plan, sizeof plan) == 0);
  kinplace_hierarchy_free(hierarchy);
  kinplace_machine_free(machine);

  kinplace_read_options options = KINPLACE_READ_OPTIONS_INIT;
  options.weight_column = "price";
  FAILS(kinplace_read_hierarchy(in(data, "weather.csv"), &options, &hierarchy),
        KINPLACE_INPUT_ERROR, "price");
  CHECK(hierarchy == NULL);
  const char* const further[] = {"none"};
  options.weight_column = NULL;
  options.further_weight_count = 1;
  options.further_weight_columns = further;
  OK(kinplace_read_hierarchy(in(data, "weather.csv"), &options, &hierarchy));
  CHECK(kinplace_weight_count(hierarchy) == 2);
  kinplace_hierarchy_free(hierarchy);
}

static void refuses_bad_arguments(const kinplace_machine* pair) {
  kinplace_builder* builder = NULL;
  FAILS(kinplace_builder_create(-1, 0, NULL, NULL, &builder), KINPLACE_INPUT_ERROR, "count is -1");
  FAILS(kinplace_builder_create(1, 0, NULL, NULL, NULL), KINPLACE_INPUT_ERROR, "builder is null");
  builder = two_families();
  const int32_t cycle[] = {0, 8};
  FAILS(kinplace_add_links(builder, 2, cycle, children), KINPLACE_INPUT_ERROR, "a child is 8");
  FAILS(kinplace_add_links(builder, 2, NULL, parents), KINPLACE_INPUT_ERROR, "children is null");
  kinplace_hierarchy* hierarchy = finish(builder); /* fails if the call added a link */

  int32_t plan[count] = {0};
  kinplace_plan_options options = KINPLACE_PLAN_OPTIONS_INIT;
  FAILS(kinplace_make_plan(hierarchy, pair, NULL, 7, plan), KINPLACE_SHAPE_ERROR, "needs 8");
  FAILS(kinplace_make_plan(hierarchy, NULL, NULL, count, plan), KINPLACE_INPUT_ERROR, "machine");
  FAILS(kinplace_entity_name(hierarchy, count, NULL, NULL), KINPLACE_INPUT_ERROR, "is 8");
  options.effort = 9;
  FAILS(kinplace_make_plan(hierarchy, pair, &options, count, plan), KINPLACE_INPUT_ERROR, "effort");
  options.size += 8;
  FAILS(kinplace_make_plan(hierarchy, pair, &options, count, plan), KINPLACE_INPUT_ERROR, "_INIT");

  /* Act as a program built with shorter structs, whose missing members must not be touched. */
  options.size = offsetof(kinplace_plan_options, effort);
  kinplace_score score = KINPLACE_SCORE_INIT;
  score.size = offsetof(kinplace_score, limit);
  score.limit = -1;
  OK(kinplace_score_plan(hierarchy, pair, &options, count, plan, &score));
  CHECK(score.max_load == 8 && score.limit == -1);
  kinplace_hierarchy_free(hierarchy);
}

int main(int argc, char** argv) {
  kinplace_machine* pair = NULL;
  if (argc != 3 || kinplace_machine_create(2, NULL, &pair) != KINPLACE_OK) {
    return 2;
  }
  plans_and_scores_arrays(pair);
  balances_further_weights(pair);
  takes_csr_arrays(pair);
  honours_nodes_and_constraints(pair);
  plans_files(argv[1], argv[2]);
  refuses_bad_arguments(pair);
  kinplace_machine_free(pair);
  return failures != 0;
}
