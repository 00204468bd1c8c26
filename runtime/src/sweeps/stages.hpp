// Finds the stage of each entity in a sweep: the most changes of rank on any path that ends there.
// Each rank works through its entities in topological order (Kahn), and tells its neighbours the
// stages of the rows that it will send. It knows how many rows it is owed, so no collective call is
// needed to end, and the time is linear in the rank's share however deep the hierarchy is.
#pragma once

#include <cstdint>
#include <vector>

#include "mpi/router.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

/// One input of a node of a SweepGraph, as LinkSums takes it.
struct Source {
  std::int32_t from = 0;  ///< An entity's row, or ~i for incoming slot i.
  std::int32_t link = 0;
};

/// One rank's part of a sweep in one direction. Its nodes are the entities, followed by the
/// outgoing slots. A slot is one row or partial result that travels between two ranks.
struct SweepGraph {
  Index entity_count = 0;
  Lists<Source> sources;
  Routes outgoing;
  Routes incoming;
};

struct SweepStages {
  std::vector<std::int32_t> order;  ///< All nodes, each after its sources.
  std::vector<std::int32_t> of_node;
  std::vector<std::int32_t> of_incoming;  ///< The stage in which each incoming slot is sent.
};

/// Collective.
[[nodiscard]] SweepStages find_stages(const Communicator& comm, const SweepGraph& graph);

}  // namespace kinplace::detail
