// Localised k-way Fiduccia-Mattheyses refinement: many small searches, each of which spreads from
// a few vertices and keeps the best prefix of its moves (Sanders and Schulz). Searches may overload
// nodes at a price, which lets heavy vertices and full nodes take part (Maas, Gottesbüren and
// Seemaier, "Parallel Unconstrained Local Search for Partitioning Irregular Graphs").
//
// The searches of a batch run in parallel on a placement that does not change. What they found is
// then replayed in their order, and kept as far as it still pays and breaks no rule. So the result
// does not depend on the threads, and only the moves that are kept take serial time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/core/random.hpp"
#include "planner/moves/trial.hpp"

namespace kinplace::detail {

struct SearchOptions {
  /// A search ends after this many moves without a gain.
  int patience = 16;
  /// A round ends after this many steps for each pin of the hypergraph.
  int work_per_pin = 12;
};

class LocalSearch {
 public:
  LocalSearch(Gains& gains, const SearchOptions& options);

  /// Lowers cost + `price` * overload, starting from each of the seeds. No vertex is tried in two
  /// batches. Returns the seeds for another round: the vertices around the moves that gained.
  Bitmap round(const Bitmap& seeds, double price, Random& random);

 private:
  /// Returns cost + `price` * overload + migration cost, less that of `since`.
  [[nodiscard]] double loss(const Quality& since, double price) const;
  void replay(const Findings& findings, double price, Bitmap& next_seeds);

  Gains& gains_;
  const Placement& placement_;
  SearchOptions options_;
  PerThread<std::optional<Trial>> trials_;
  std::int64_t batch_ = 0;
  std::vector<Move> reversals_;
  std::vector<Vertex> reached_;
};

}  // namespace kinplace::detail
