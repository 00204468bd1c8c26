#pragma once

#include <memory>
#include <optional>

#include <kinplace/kinplace_mpi.h>
#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

namespace kinplace::c_api {

/// kinplace_exact_reduce, for a caller that also knows the length of `sums`.
kinplace_status reduce_exactly(MPI_Comm comm, Index count, const double* values, Index sum_count,
                               double* sums, int root);

/// A distribution, and a communicator on which its ranks tell each other of bad arguments. All
/// handles that came from it share it, so that they may be freed in any order.
class Shared {
 public:
  /// Collective.
  Shared(MPI_Comm comm, Distribution made);
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared();

  /// Collective. What `convert` returns on this rank, or on every rank the error of one.
  template <class Convert>
  auto agreed(const Convert& convert) const {
    std::optional<decltype(convert())> result;
    collectively(comm_, [&] { result.emplace(convert()); });
    return *std::move(result);
  }

  [[nodiscard]] MPI_Comm comm() const { return comm_; }

  Distribution distribution;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// One rank's entities and links, checked.
struct Entities {
  Entities() = default;
  explicit Entities(const kinplace_entities* entities);

  std::span<const EntityId> ids;
  std::span<const Link> parent_links;
  std::span<const Link> neighbour_links;
};

}  // namespace kinplace::c_api

struct kinplace_distribution {
  std::shared_ptr<kinplace::c_api::Shared> shared;
};
