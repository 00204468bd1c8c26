/* Rebalancing with two costs and hard constraints, on 3 ranks. Rank r starts with the ids from 12 r
 * to 12 r + 11, which have no links. */
#include <kinplace/kinplace_mpi.h>

#include "check.h"

enum { OWN = 12, ALL = 36 };

static int rank;
static int64_t ids[ALL];
static double costs[OWN][2];

static kinplace_distribution* make_cells(void) {
  const kinplace_entities own = {sizeof own, OWN, ids + OWN * rank, 0, NULL, 0, NULL};
  kinplace_distribution* cells = NULL;
  OK(kinplace_distribution_create(MPI_COMM_WORLD, &own, &cells));
  return cells;
}

static void balances_two_costs(void) {
  kinplace_distribution* cells = make_cells();
  kinplace_migration* move = NULL;
  kinplace_share share = KINPLACE_SHARE_INIT;
  kinplace_balance_report report = KINPLACE_BALANCE_REPORT_INIT;
  OK(kinplace_rebalance(cells, kinplace_doubles(*costs, OWN, 2), NULL, &move));
  OK(kinplace_get_balance(move, &report));
  CHECK(report.cost_count == 2 && report.balanced && *report.cause == '\0');
  CHECK(report.imbalance[0] <= 0.03 && report.imbalance[1] <= 0.03);
  OK(kinplace_get_share(cells, &share));
  int from_first = 0;
  for (int64_t row = 0; row < share.entity_count; ++row) {
    from_first += share.entities[row] < OWN;
  }
  CHECK(share.entity_count == OWN && from_first == OWN / 3);
  FAILS(kinplace_get_balance(NULL, &report), KINPLACE_INPUT_ERROR, "migration");
  kinplace_migration_free(move);
  kinplace_distribution_free(cells);
}

static void obeys_constraints(void) {
  kinplace_distribution* cells = make_cells();
  const kinplace_field field = kinplace_doubles(*costs, OWN, 2);
  const int64_t memory[OWN] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  kinplace_pin pin = {OWN * rank, rank == 1 ? INT64_C(1) << 32 : 0};
  const kinplace_membership together = {OWN * rank + 1, 7}, apart[] = {{2, 5}, {3, 5}, {4, 5}};
  kinplace_rebalance_constraints rules = {
      sizeof rules, OWN, memory, 11, 1, &pin, 1, &together, rank == 0 ? 3 : 0, apart};
  kinplace_migration* move = NULL;
  FAILS(kinplace_rebalance_constrained(cells, field, NULL, &rules, &move), KINPLACE_INPUT_ERROR,
        "pin");
  pin.rank = (rank + 1) % 3;
  CHECK(kinplace_rebalance_constrained(cells, field, NULL, &rules, &move) ==
        KINPLACE_CONFLICT_ERROR);
  rules.memory_cap = rank == 2 ? 6 : -1;
  OK(kinplace_rebalance_constrained(cells, field, NULL, &rules, &move));

  int32_t owner[ALL];
  int on_last = 0;
  OK(kinplace_owner_of(cells, ALL, ids, owner));
  for (int id = 0; id < ALL; ++id) {
    on_last += owner[id] == 2;
  }
  CHECK(on_last <= 6 && owner[0] == 1 && owner[12] == 2 && owner[24] == 0);
  CHECK(owner[1] == owner[13] && owner[13] == owner[25]);
  CHECK(owner[2] != owner[3] && owner[3] != owner[4] && owner[4] != owner[2]);
  kinplace_balance_report report = KINPLACE_BALANCE_REPORT_INIT;
  OK(kinplace_get_balance(move, &report));
  CHECK(!report.balanced && report.imbalance[0] > 0.24 && *report.cause != '\0');
  kinplace_migration_free(move);
  kinplace_distribution_free(cells);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int id = 0; id < ALL; ++id) {
    ids[id] = id;
    costs[id % OWN][0] = 1;
    costs[id % OWN][1] = rank == 0;
  }
  balances_two_costs();
  obeys_constraints();
  MPI_Finalize();
  return failures != 0;
}
