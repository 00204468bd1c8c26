// Partitions a graph as a request asks, with the planner if it can, and otherwise with METIS.
#pragma once

#include "graph.hpp"
#include "request.hpp"

namespace kinplace::metis {

struct Answer {
  Parts parts;
  /// The edge cut or the communication volume, whichever the request minimises.
  std::int64_t cost = 0;
};

/// Any number of threads may call it at once. It refuses a graph whose edges are not listed alike
/// at both ends.
[[nodiscard]] Answer answer(Graph graph, const Request& request);

}  // namespace kinplace::metis
