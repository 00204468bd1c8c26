#pragma once

#include <vector>

#include "backend.hpp"
#include "distribution/pattern.hpp"

namespace kinplace::detail {

/// The terms of all partials that reached one rank.
struct Arrivals {
  /// Rows of the reduction's width, each followed by the number of its incoming partial.
  std::vector<double> terms;
  /// How many partials this rank sent to others for them.
  Index partials_sent = 0;
};

/// Sends each partial to its parent's rank, one message for each route. Every rank takes part, even
/// after an error, when it sends empty messages; what arrives is then of no use.
[[nodiscard]] Arrivals exchange_partials(const Communicator& comm, const Pattern& pattern,
                                         const Partials& partials, DeferredError& error);

/// Rounds the rows of `out` that partials arrived for.
void merge_arrivals(const Device& device, const Pattern& pattern, const Arrivals& arrivals, Op op,
                    MatrixView<double> out);

}  // namespace kinplace::detail
