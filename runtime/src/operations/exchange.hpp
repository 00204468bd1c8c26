#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "mpi/router.hpp"

namespace kinplace::detail {

/// An exchange of partial results along a Router's routes, with one message for each route. A rank
/// that has failed still takes part, with empty messages; what arrives is then meaningless.
class PartialsInTransit {
 public:
  /// Collective. Starts sending without waiting for any rank. `router` must outlive finish().
  /// Without `has_own`, the partials and the arrivals lack the route of this rank to itself.
  void start(const Communicator& comm, const Router& router, const Partials& partials,
             DeferredError& error, bool has_own = true);

  /// Collective. Returns the terms of all partials that reached this rank, as rows of the partials'
  /// width, each followed by the index of its partial among the arrivals.
  [[nodiscard]] std::vector<double> finish(DeferredError& error);

  /// Returns how many partial results went to other ranks.
  [[nodiscard]] Index sent() const { return sent_; }

 private:
  const Communicator* comm_ = nullptr;
  const Router* router_ = nullptr;
  int tag_ = 0;
  Index width_ = 0;
  Index sent_ = 0;
  std::vector<std::vector<double>> messages_;
  std::vector<double> terms_;  ///< The terms that have arrived so far.
  Requests requests_;
};

}  // namespace kinplace::detail
