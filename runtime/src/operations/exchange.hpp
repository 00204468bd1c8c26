#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "mpi/router.hpp"

namespace kinplace::detail {

/// Partials on their way along the routes of a Router, one message for each route. Every rank takes
/// part, even after an error, when it sends empty messages; what arrives is then of no use.
class PartialsInTransit {
 public:
  /// Collective, but waits for no rank. `router` must outlive finish().
  void start(const Communicator& comm, const Router& router, const Partials& partials,
             DeferredError& error);

  /// Collective. The terms of all partials that reached this rank: rows of the partials' width,
  /// each followed by the number of its arrival.
  [[nodiscard]] std::vector<double> finish(DeferredError& error);

  /// How many partials went to other ranks.
  [[nodiscard]] Index sent() const { return sent_; }

 private:
  const Communicator* comm_ = nullptr;
  const Router* post_ = nullptr;
  int tag_ = 0;
  Index width_ = 0;
  Index short_rows_ = 0;
  Index sent_ = 0;
  std::vector<std::vector<double>> messages_;
  Requests requests_;
};

}  // namespace kinplace::detail
