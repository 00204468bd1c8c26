#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <mpi.h>

#include <kinplace/kernels/reduce.hpp>
#include <kinplace/partition/plan.hpp>

namespace kinplace {

/// An entity's name across ranks. For a distributed Hierarchy it is the entity's EntityIndex.
using EntityId = std::int64_t;

namespace detail {
struct DistributionData;
}

struct ReduceOptions {
  /// By default this rank's part of the CPU.
  std::optional<Device> device{};
  /// Multiplies each child's row before it is combined: by one matrix, or by one for each of
  /// Distribution::families().
  std::optional<Factors> times{};
  GemmMode gemm = GemmMode::reproducible;
  /// Whether to aggregate ReduceReport::total.
  bool with_total = false;
};

struct ReduceReport {
  /// On rank 0, if asked for: the operation over the (multiplied) rows of all entities; with a
  /// matrix for each family, over the products of all pairs of parent and child.
  std::vector<double> total{};
  /// Partial results that this rank sent to others, one for each family and destination.
  std::int64_t partials_sent = 0;
  double compute_seconds = 0;
  /// Sending, waiting for, and merging partials and the total.
  double exchange_seconds = 0;
};

/// One rank's share of a hierarchy, and its pattern of communication with the others. Values stay
/// in the caller's own arrays. It works on a duplicate of the communicator; destroy it on every
/// rank before MPI_Finalize.
class Distribution {
 public:
  /// Collective. Rank 0 passes the hierarchy and a plan whose nodes are the ranks; the other ranks
  /// may pass null. Each receives its own share and no more. Throws InputError.
  Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan);
  Distribution(Distribution&& other) noexcept;
  Distribution& operator=(Distribution&& other) noexcept;
  ~Distribution();

  /// This rank's entities, in an order that keeps siblings together. Values have a row for each.
  [[nodiscard]] std::span<const EntityId> entities() const;
  /// Those of them that have children, ascending. Results have a row for each.
  [[nodiscard]] std::span<const EntityId> parents() const;
  /// The parents, on any rank, of this rank's entities, ascending.
  [[nodiscard]] std::span<const EntityId> families() const;

  /// Collective. Each row of `out` becomes `op` over that parent's children's rows of `values`,
  /// wherever they are, with the same bits for any plan and number of ranks. Throws ShapeError,
  /// before anything is written, if shapes do not fit or ranks disagree on them or on `op`.
  ReduceReport reduce_to_parents(MatrixView<const double> values, MatrixView<double> out, Op op,
                                 const ReduceOptions& options = {});

  /// For the library's own use.
  [[nodiscard]] const detail::DistributionData& data() const { return *data_; }

 private:
  std::unique_ptr<detail::DistributionData> data_;
};

}  // namespace kinplace
