// Each part is collective, and prints a Markdown table on rank 0.
#pragma once

#include <string>

namespace benchmark {

struct RebalancingSetup {
  /// A hierarchy to read. Without one, a tree of `entities` is generated.
  std::string file{};
  int entities = 1'000'000;
  int rounds = 3;
  bool with_zoltan = true;
};

void run_changes(int entities_per_rank);
void run_halos();
void run_totals();
void run_reductions();
void run_sweeps();
void run_rebalancing(const RebalancingSetup& setup);
/// Prints the process's peak memory after each operation, so no other part may run before it.
void run_memory(int entities_per_rank);

}  // namespace benchmark
