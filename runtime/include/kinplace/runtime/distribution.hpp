// A Distribution holds one MPI rank's entities, and computes reductions and broadcasts along their
// links to entities on any rank. The values stay in the caller's own arrays:
//
//   Distribution cells(comm, my_ids, my_parent_links);
//   std::vector<double> family_mass(cells.parents().size());
//   cells.reduce_to_parents(mass, family_mass, Op::sum);
//   double total_mass = cells.total(mass, Op::sum);
#pragma once

#include <cstdint>
#include <functional>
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

/// The global id of an entity. In a Distribution made from a Hierarchy it is the EntityIndex.
using EntityId = std::int64_t;

class DistributedHierarchy;

namespace detail {
struct DistributionData;
}

/// A link from one of this rank's entities to its parent or neighbour, which may be on any rank.
struct Link {
  EntityId from = 0;
  EntityId to = 0;

  friend bool operator==(const Link&, const Link&) = default;
};

/// A rank's ids and links in the memory of its distribution's device, for the caller's own kernels.
/// Each is a copy of what the Distribution's call of the same name returns. On a GPU the host may
/// use only the spans' addresses and sizes.
struct DeviceLinks {
  std::span<const EntityId> entities{};
  std::span<const EntityId> ghosts{};
  Segments neighbours{};
  std::span<const EntityId> parents{};
  std::span<const std::int32_t> parent_rows{};
  std::span<const EntityId> families{};
  /// A segment for each of `families`, which lists the rows of its children on this rank.
  Segments children{};
};

struct ReduceOptions {
  /// The device that computes the reduction. By default it is the distribution's device.
  std::optional<Device> device{};
  /// Matrices that multiply each child's row before it is combined: one for all, or one for each of
  /// Distribution::families(). The fields must hold doubles.
  std::optional<Factors> times{};
  GemmMode gemm = GemmMode::reproducible;
  /// Whether to compute ReduceReport::total as well. The fields must hold doubles.
  bool with_total = false;
};

struct ReduceReport {
  /// The operation over all entities' rows, after any multiplication; only on rank 0, and only if
  /// requested. With a matrix for each family, it covers one product for each parent link.
  std::vector<double> total{};
  /// The number of partial results that this rank sent, one for each family and destination.
  std::int64_t partials_sent = 0;
  double compute_seconds = 0;
  /// The time spent sending, waiting for and merging the partial results and the total.
  double exchange_seconds = 0;
};

struct TotalOptions {
  /// The only rank that gets the result; the others get NaN, or 0 for integers. By default every
  /// rank gets it.
  std::optional<int> root{};
};

/// The least or greatest value, and the lowest id of the entities that have it.
template <class T>
struct BasicExtremum {
  T value = 0;
  std::optional<EntityId> entity{};  ///< Empty if there are no values.
};

using Extremum = BasicExtremum<double>;

namespace detail {

enum class TotalKind { reduction, dot, extremum };

/// The arguments of any of a Distribution's totals. Its calls are compiled once for each type.
template <class T>
struct TotalCall {
  using Data = std::shared_ptr<DistributionData>;

  [[nodiscard]] BasicExtremum<T> run(const Data& data) const;
  [[nodiscard]] std::function<BasicExtremum<T>()> begin(const Data& data) const;
  [[nodiscard]] Pending<T> begin_value(const Data& data) const {
    return Pending<T>([finish = begin(data)] { return finish().value; });
  }

  TotalKind kind;
  Op op;
  MatrixView<const T> x;
  MatrixView<const T> y;
  TotalOptions options;
};

template <class X, class Y>
[[nodiscard]] TotalCall<ElementOf<X>> total_call(TotalKind kind, Op op, const X& x, const Y& y,
                                                 const TotalOptions& options) {
  return {kind, op, as_matrix(x), as_matrix(y), options};
}

}  // namespace detail

/// The entities and links that one rank adds, removes or replaces in Distribution::change.
struct Changes {
  /// Own entities to remove. Neighbour links to them are dropped; their children need new parents.
  std::span<const EntityId> removed{};
  std::span<const EntityId> added{};
  /// New links. They replace all old links of the same kind from the entities that they start from.
  std::span<const Link> parent_links{};
  std::span<const Link> neighbour_links{};
  /// Own entities that lose all their old links to parents, or to neighbours.
  std::span<const EntityId> cleared_parents{};
  std::span<const EntityId> cleared_neighbours{};
};

/// Says that an entity must be on a rank.
struct Pin {
  EntityId entity = 0;
  int rank = 0;
};

/// Puts an entity in a group, which is any number. An entity may be in several groups.
struct Membership {
  EntityId entity = 0;
  std::int64_t group = 0;
};

struct RebalanceOptions {
  /// The fraction by which a rank's load may exceed its share, in each cost.
  double imbalance = 0.03;
  /// Entities move only if the slowest rank saves more over this many steps than the move costs.
  double steps = 100;
  /// The cost of sending or receiving one entity; by default 10 times the mean entity's cost.
  /// Rebuilding the communication patterns is charged a tenth of this for each entity of a rank.
  std::optional<double> move_cost{};
  /// Whether to move whatever the gain, for example after a placement that scattered the families.
  bool always = false;
  /// This rank's speed relative to the others. Its costs are times measured at that speed.
  double speed = 1;

  // The rest are hard constraints on this rank's own entities. They hold for one call, beside any
  // that the distribution keeps from its plan. Entities move to meet them, whatever the gain.

  /// The bytes that each entity needs, or nothing.
  std::span<const std::int64_t> memory{};
  /// The most bytes that the entities on this rank may need together.
  std::optional<std::int64_t> memory_cap{};
  std::span<const Pin> pins{};
  /// The members of a group, from all ranks, end up on one rank.
  std::span<const Membership> together{};
  /// The members of a group end up on different ranks, and on different hosts of the plan's
  /// machine.
  std::span<const Membership> apart{};
};

/// One rank's share of a hierarchy, and its pattern of communication with the other ranks. Results
/// have the same bits for any placement and number of ranks. It communicates on a duplicate of the
/// communicator, so destroy it on every rank before MPI_Finalize.
///
/// An operation throws ShapeError, before anything is written, if shapes do not fit or ranks
/// disagree on its arguments. Reductions and totals take fields of floats, doubles or 64-bit
/// integers, and give results of the same type, as Op describes. If an integer result does not fit,
/// they write nothing and throw OverflowError.
class Distribution {
 public:
  /// Collective. Scatters rank 0's hierarchy by its plan, whose nodes are the ranks. The other
  /// ranks may pass null. Each receives only its own entities, in an order that keeps siblings
  /// together. Each edge of a graph (a family of two with no parent) becomes a neighbour link in
  /// both directions, and an entity's neighbours are in ascending order. Throws InputError.
  Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan);

  /// Collective. Sends the entities of each rank's block to the ranks that its `plan` names, where
  /// siblings are kept together. Their ids are their numbers. Throws InputError.
  Distribution(const DistributedHierarchy& hierarchy, const Plan& plan);

  /// Collective. Each rank passes its own entities, with any ids, and the links from them. No rank
  /// gathers the whole hierarchy. A repeated parent counts once, and an entity that is its own only
  /// parent is a root. Neighbour links need not be mutual. Throws InputError for an id that is
  /// owned twice, a link to an id that no rank owns, or a cycle of parents.
  Distribution(MPI_Comm comm, std::span<const EntityId> ids,
               std::span<const Link> parent_links = {}, std::span<const Link> neighbour_links = {});

  Distribution(Distribution&& other) noexcept;
  Distribution& operator=(Distribution&& other) noexcept;
  ~Distribution();

  /// Sets the device for this rank's operations and fields. The default is its share of the cores.
  void set_device(const Device& device);
  [[nodiscard]] const Device& device() const;

  // The views below stay valid until a call changes the entities, their links or the ghosts.

  /// Returns this rank's entities in row order: row i of a field belongs to entity i.
  [[nodiscard]] std::span<const EntityId> entities() const;
  /// Returns the ghosts: the neighbours and the requested entities that other ranks own. Their rows
  /// follow the entities' rows.
  [[nodiscard]] std::span<const EntityId> ghosts() const;
  /// Returns the number of entities plus ghosts.
  [[nodiscard]] Index row_count() const;
  /// Returns the number of entities on all ranks.
  [[nodiscard]] Index global_count() const;
  /// Returns a segment for each entity that lists its neighbours' rows, in the order of its links.
  [[nodiscard]] Segments neighbours() const;
  /// Returns this rank's entities that have children, by ascending id. A result has a row for each.
  [[nodiscard]] std::span<const EntityId> parents() const;
  /// Returns the position in entities() of each of parents().
  [[nodiscard]] std::span<const std::int32_t> parent_rows() const;
  /// Returns the parents of this rank's entities, whichever rank owns them, by ascending id.
  [[nodiscard]] std::span<const EntityId> families() const;

  /// Returns the views above on the distribution's device. The first call uploads them to a GPU,
  /// and they also end with the next set_device. Throws DeviceError.
  [[nodiscard]] DeviceLinks device_links() const;

  /// Return the links from this rank's entities, in the order of the entities.
  [[nodiscard]] std::vector<Link> parent_links() const;
  [[nodiscard]] std::vector<Link> neighbour_links() const;

  /// Returns the row of one of this rank's entities or ghosts, or nothing for any other id. Several
  /// threads may call it at once.
  [[nodiscard]] std::optional<Index> row_of(EntityId id) const;
  /// Collective. Returns the rank that owns each id, or -1 if none does. Each rank passes any ids.
  [[nodiscard]] std::vector<int> owner_of(std::span<const EntityId> ids) const;

  /// Collective. Makes ghosts of those `ids` that other ranks own, and returns the row of each id.
  /// The request replaces this rank's last one, and holds through changes and moves. The rows of
  /// all ghosts may change, so make new halos. Throws InputError for an id that no rank owns.
  std::vector<std::int32_t> request_ghosts(std::span<const EntityId> ids);

  /// Collective. For each of parents(), combines its children's rows of `values` with `op`, from
  /// all ranks, into one row of `out`.
  ReduceReport reduce_to_parents(ConstNumberField values, NumberField out, Op op,
                                 const ReduceOptions& options = {});

  /// Collective. For each of parents(), combines its own row of `values` and that of each of its
  /// descendants, once, into one row of `out`, in at most O(log depth) rounds of messages.
  /// `options.times` must be a shared matrix, if set. If entities have several parents, the first
  /// call lists the descendants as ranges, and throws InputError if those would outgrow memory.
  ReduceReport reduce_subtrees(ConstNumberField values, NumberField out, Op op,
                               const ReduceOptions& options = {});

  /// Collective. Copies each row of `values`, one for each of parents(), to its children's rows of
  /// `out`. Of several parents the lowest id wins. The rows of roots are left unchanged.
  void broadcast_to_children(AnyConstField values, AnyField out);

  /// Collective. Returns `op` over all elements of the entities' rows on all ranks.
  template <Operand X>
  [[nodiscard]] ElementOf<X> total(const X& values, Op op, const TotalOptions& options = {}) {
    return detail::total_call(Kind::reduction, op, values, values, options).run(data_).value;
  }
  /// Collective. Returns the exact dot product of two fields over all ranks, rounded once.
  template <Operand X, OperandOf<ElementOf<X>> Y>
  [[nodiscard]] ElementOf<X> dot(const X& x, const Y& y, const TotalOptions& options = {}) {
    return detail::total_call(Kind::dot, Op::sum, x, y, options).run(data_).value;
  }
  /// Collective. Return the least or greatest value of a one-column field, with its entity.
  template <Operand X, class Found = BasicExtremum<ElementOf<X>>>
  [[nodiscard]] Found argmin(const X& values, const TotalOptions& options = {}) {
    return detail::total_call(Kind::extremum, Op::min, values, values, options).run(data_);
  }
  template <Operand X, class Found = BasicExtremum<ElementOf<X>>>
  [[nodiscard]] Found argmax(const X& values, const TotalOptions& options = {}) {
    return detail::total_call(Kind::extremum, Op::max, values, values, options).run(data_);
  }

  // These are the nonblocking forms of the calls above. The first two return once all ranks have
  // passed their arguments, and the others do not wait for any rank. All ranks use the same form.

  Pending<ReduceReport> begin_reduce_to_parents(ConstNumberField values, NumberField out, Op op,
                                                const ReduceOptions& options = {});
  Pending<void> begin_broadcast_to_children(AnyConstField values, AnyField out);
  template <Operand X>
  Pending<ElementOf<X>> begin_total(const X& values, Op op, const TotalOptions& options = {}) {
    return detail::total_call(Kind::reduction, op, values, values, options).begin_value(data_);
  }
  template <Operand X, OperandOf<ElementOf<X>> Y>
  Pending<ElementOf<X>> begin_dot(const X& x, const Y& y, const TotalOptions& options = {}) {
    return detail::total_call(Kind::dot, Op::sum, x, y, options).begin_value(data_);
  }
  template <Operand X, class Found = Pending<BasicExtremum<ElementOf<X>>>>
  Found begin_argmin(const X& values, const TotalOptions& options = {}) {
    return Found(detail::total_call(Kind::extremum, Op::min, values, values, options).begin(data_));
  }
  template <Operand X, class Found = Pending<BasicExtremum<ElementOf<X>>>>
  Found begin_argmax(const X& values, const TotalOptions& options = {}) {
    return Found(detail::total_call(Kind::extremum, Op::max, values, values, options).begin(data_));
  }

  /// Collective. Applies the changes and returns the Migration for the caller's fields. Added
  /// entities come last, in order. Throws InputError as the constructor does, changing nothing.
  [[nodiscard]] Migration change(const Changes& changes);

  /// Collective. Moves each entity, with its links, to the rank in its row of `ranks`. If no entity
  /// leaves its rank, nothing changes. Throws InputError for a rank that does not exist.
  [[nodiscard]] Migration migrate_to(Field<const int> ranks);

  /// Collective. Moves entities, with their links, to balance each column of `costs` (an entity's
  /// cost for one step) while keeping families and neighbours together. Entities that cost nothing
  /// stay where they are. If the gain does not outweigh the move, nothing changes and
  /// Migration::moved() is 0. Throws InputError for a cost that is negative or not finite or an
  /// option out of range, and ConflictError if the hard constraints cannot be met.
  [[nodiscard]] Migration rebalance(Field<const double> costs,
                                    const RebalanceOptions& options = {});

  /// For the library's own use.
  [[nodiscard]] const detail::DistributionData& data() const { return *data_; }

 private:
  using Kind = detail::TotalKind;

  std::shared_ptr<detail::DistributionData> data_;
};

}  // namespace kinplace
