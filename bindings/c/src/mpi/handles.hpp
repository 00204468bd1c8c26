#pragma once

#include <memory>
#include <optional>

#include <kinplace/kinplace_mpi.h>
#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

namespace kinplace::c_api {

/// Implements kinplace_exact_reduce, and also checks the length of `sums`.
kinplace_status reduce_exactly(MPI_Comm comm, Index count, const double* values, Index sum_count,
                               double* sums, int root);

/// A distribution, and a communicator on which its ranks report bad arguments to each other. All
/// handles that came from the distribution share this, so that they may be freed in any order.
class Shared {
 public:
  /// Every rank of `comm` must call this constructor.
  Shared(MPI_Comm comm, Distribution made);
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared();

  /// Returns the result of `convert`. If it throws on any rank, all ranks throw. Collective.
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

/// One rank's entities and links, with their pointers and counts validated.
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
