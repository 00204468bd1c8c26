#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <mpi.h>

#include <kinplace/kernels/reduce.hpp>
#include <kinplace/partition/plan.hpp>
#include <kinplace/runtime/migration.hpp>
#include <kinplace/runtime/pending.hpp>

namespace kinplace {

/// An entity's name across ranks. For a distributed Hierarchy it is the entity's EntityIndex.
using EntityId = std::int64_t;

namespace detail {
struct DistributionData;
}

/// From one of this rank's entities to its parent, or to a neighbour, on any rank.
struct Link {
  EntityId from = 0;
  EntityId to = 0;

  friend bool operator==(const Link&, const Link&) = default;
};

struct ReduceOptions {
  /// By default the distribution's.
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

struct TotalOptions {
  /// The one rank that gets the result. The others then get NaN. By default all get it.
  std::optional<int> root{};
};

/// The least or greatest value, and the lowest id of the entities that have it.
struct Extremum {
  double value = 0;
  std::optional<EntityId> entity{};  ///< Absent where there are no values.
};

/// What one rank changes between two steps.
struct Changes {
  /// Its own entities. Neighbour links to them go too, but their children need other parents.
  std::span<const EntityId> removed{};
  std::span<const EntityId> added{};
  /// Each list replaces the links of its kind of the entities that its own links start from.
  std::span<const Link> parent_links{};
  std::span<const Link> neighbour_links{};
};

struct RebalanceOptions {
  /// How far above its share a rank's load may be.
  double imbalance = 0.03;
  /// Entities move only if the slowest rank saves more in this many steps than the move costs.
  double steps = 100;
  /// The cost of sending or receiving one entity; by default that of 10 steps of a mean entity.
  /// Making the patterns anew counts as a tenth of it for every entity of a rank.
  std::optional<double> move_cost{};
  /// Plans and moves whatever the gain, as after a first placement that scattered the families.
  bool always = false;
  /// This rank's speed beside the others'. Its costs are times that were taken at that speed.
  double speed = 1;
};

/// One rank's share of a hierarchy, and its pattern of communication with the others. Values stay
/// in the caller's own arrays, and results have the same bits for any placement and number of
/// ranks. It works on a duplicate of the communicator; destroy it on every rank before
/// MPI_Finalize.
///
/// An operation throws ShapeError, before anything is written, if shapes do not fit or ranks
/// disagree on its arguments.
class Distribution {
 public:
  /// Collective. Rank 0 passes the hierarchy and a plan whose nodes are the ranks; the other ranks
  /// may pass null. Each receives its own share and no more, in an order that keeps siblings
  /// together. Throws InputError.
  Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan);

  /// Collective. Each rank passes its own entities, with any ids, and their links; none learns of
  /// more than the entities that it is linked with. A repeated parent counts once, and an entity
  /// that is its own only parent is a root. Neighbour links need not be mutual. Throws InputError
  /// for an id that is owned twice, a link to an id that no rank owns, or a cycle of parents.
  Distribution(MPI_Comm comm, std::span<const EntityId> ids,
               std::span<const Link> parent_links = {}, std::span<const Link> neighbour_links = {});

  Distribution(Distribution&& other) noexcept;
  Distribution& operator=(Distribution&& other) noexcept;
  ~Distribution();

  /// Where this rank's operations run and its fields may lie. By default its part of the CPU.
  void set_device(const Device& device);

  // What these views show holds until the next change or rebalance.

  /// This rank's entities, in the order given. Fields have a row for each.
  [[nodiscard]] std::span<const EntityId> entities() const;
  /// The neighbours on other ranks. Their rows follow those of the entities.
  [[nodiscard]] std::span<const EntityId> ghosts() const;
  /// The entities and the ghosts.
  [[nodiscard]] Index row_count() const;
  /// For each entity, the rows of its neighbours, in the order of its links.
  [[nodiscard]] Segments neighbours() const;
  /// This rank's entities that have children, ascending. Results have a row for each.
  [[nodiscard]] std::span<const EntityId> parents() const;
  /// Their positions in entities().
  [[nodiscard]] std::span<const std::int32_t> parent_rows() const;
  /// The parents, on any rank, of this rank's entities, ascending.
  [[nodiscard]] std::span<const EntityId> families() const;

  /// The links from this rank's entities, in the order of the entities.
  [[nodiscard]] std::vector<Link> parent_links() const;
  [[nodiscard]] std::vector<Link> neighbour_links() const;

  /// Collective. Each row of `out` becomes `op` over that parent's children's rows of `values`,
  /// wherever they are.
  ReduceReport reduce_to_parents(Field<const double> values, Field<double> out, Op op,
                                 const ReduceOptions& options = {});

  /// Collective. Each row of `out` becomes `op` over the rows of that parent and all its
  /// descendants. Rounds of messages grow with the logarithm of the depth. Takes one shared matrix
  /// at most. Throws InputError if an entity has several parents.
  ReduceReport reduce_subtrees(Field<const double> values, Field<double> out, Op op,
                               const ReduceOptions& options = {});

  /// Collective. `values` has a row for each of parents(). Each entity's row of `out` becomes its
  /// parent's row: with several parents, that of the lowest id. Those of roots stay as they are.
  void broadcast_to_children(AnyConstField values, AnyField out);

  /// Collective. `op` over all elements of all ranks' entities.
  [[nodiscard]] double total(Field<const double> values, Op op, const TotalOptions& options = {});
  /// Collective. The sum of their exact products.
  [[nodiscard]] double dot(Field<const double> x, Field<const double> y,
                           const TotalOptions& options = {});
  /// Collective, for one column.
  [[nodiscard]] Extremum argmin(Field<const double> values, const TotalOptions& options = {});
  [[nodiscard]] Extremum argmax(Field<const double> values, const TotalOptions& options = {});

  // The same in two steps. The first two return once all ranks have passed their arguments, and the
  // others wait for no rank.

  Pending<ReduceReport> begin_reduce_to_parents(Field<const double> values, Field<double> out,
                                                Op op, const ReduceOptions& options = {});
  Pending<void> begin_broadcast_to_children(AnyConstField values, AnyField out);
  Pending<double> begin_total(Field<const double> values, Op op, const TotalOptions& options = {});
  Pending<double> begin_dot(Field<const double> x, Field<const double> y,
                            const TotalOptions& options = {});
  Pending<Extremum> begin_argmin(Field<const double> values, const TotalOptions& options = {});
  Pending<Extremum> begin_argmax(Field<const double> values, const TotalOptions& options = {});

  /// Collective. Removes and adds entities, and relinks them. Added ones come last, in their order.
  /// Throws InputError as the constructor does, and then nothing has changed.
  [[nodiscard]] Migration change(const Changes& changes);

  /// Collective. Evens out `costs`, each entity's cost for one step, and keeps families and
  /// neighbours together. Entities take their links along. Where the gain does not outweigh the
  /// move, nothing changes and Migration::moved() is 0. Throws InputError for a cost that is
  /// negative or not finite, or an option out of range.
  [[nodiscard]] Migration rebalance(Field<const double> costs,
                                    const RebalanceOptions& options = {});

  /// For the library's own use.
  [[nodiscard]] const detail::DistributionData& data() const { return *data_; }

 private:
  friend class Halo;

  std::shared_ptr<detail::DistributionData> data_;
};

}  // namespace kinplace
