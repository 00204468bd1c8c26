// Sweeps up and down a hierarchy. Going up, each parent's row is made from its children's finished
// rows; going down, each child's row is made from its parents'. A link may multiply the row that it
// carries by a matrix and a scalar:
//
//   Sweep sweep(cells);
//   auto moments = row_major(multipoles, count, terms);  // the leaves' own, and zeros elsewhere
//   sweep.up(moments, {.times = LinkMatrices::from_table(shifts, quadrant_of_link)});
//
// A sweep costs time linear in a rank's entities and links, at any depth. A rank waits only for the
// rows that it needs, and meanwhile does the work that is local. The number of rounds of messages
// is the most changes of rank along any path, whatever its length.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class SweepPatterns;
}

/// The square matrix M of each link. A link turns the row r into r * M, so pass `transposed`
/// matrices if yours multiply columns. In both directions, the child's rank passes a link's matrix.
struct LinkMatrices {
  enum class Choice { shared, by_parent, by_child, from_table };

  /// All links have the same matrix.
  static LinkMatrices shared(MatrixView<const double> matrix) {
    return {Choice::shared, Factors::shared(matrix)};
  }
  /// A link has its parent's matrix. There is one for each of Distribution::families().
  static LinkMatrices by_parent(const Factors& each) { return {Choice::by_parent, each}; }
  /// A link has its child's matrix. There is one for each of Distribution::entities().
  static LinkMatrices by_child(const Factors& each) { return {Choice::by_child, each}; }
  /// Link i of Distribution::parent_links() has the matrix table[choices[i]].
  static LinkMatrices from_table(const Factors& table, std::span<const std::int32_t> choices) {
    return {Choice::from_table, table, choices};
  }

  Choice choice;
  Factors matrices;
  std::span<const std::int32_t> choices{};  ///< These must be in host memory.
};

/// Some of this rank's entities whose sums are complete, and whose rows have not been passed on.
struct ReadyBatch {
  /// The entities' positions in Distribution::entities().
  std::span<const std::int32_t> rows;
  /// Their values, as a row-major matrix in host memory: row i belongs to the entity at rows[i].
  MatrixView<double> values;
};

struct SweepOptions {
  std::optional<LinkMatrices> times{};
  /// A factor for each of Distribution::parent_links(), such as the quantity of a part.
  std::optional<std::span<const double>> scalars{};
  /// How an entity's own row and the rows from its links are combined: sum, min or max.
  Op op = Op::sum;
  /// A function that may change the values of a batch, which then count as finished. Every entity
  /// is in exactly one batch, after all those that its row is made from. Batches depend on the
  /// placement, so treat each row alone to keep the same bits. The function must not communicate,
  /// and must not use the field itself, which is written only at the end.
  std::function<void(const ReadyBatch&)> on_ready{};
};

struct SweepReport {
  std::int64_t messages_sent = 0;
  /// The rows or partial results that this rank sent, one for each parent and destination.
  std::int64_t rows_sent = 0;
  double compute_seconds = 0;
  double exchange_seconds = 0;  ///< The time spent waiting for other ranks.
};

/// The order of work and messages for sweeps over one Distribution, in which entities may have
/// several parents. Keep it between steps, and make a new one after the distribution has changed.
///
/// A link's term is the finished row at its other end times its matrix, rounded as a reproducible
/// GEMM, and then times its scalar. An entity's row and its terms are summed exactly and rounded
/// once, so results have the same bits for any placement.
///
/// A sweep throws ShapeError if shapes do not fit, ranks disagree on the arguments, or the
/// distribution has changed. An exception from `on_ready` is thrown on every rank, as
/// collectively() does. In both cases the field is left as it was.
///
/// A field on a GPU is swept there, in place, and only messages cross the bus. With `on_ready` it
/// is copied to the host and back instead. After a DeviceError its rows are unspecified.
class Sweep {
 public:
  /// Collective. Fields, matrices and scalars may be on the device that the distribution has now.
  explicit Sweep(const Distribution& distribution);
  Sweep(Sweep&& other) noexcept;
  Sweep& operator=(Sweep&& other) noexcept;
  ~Sweep();

  /// Collective. Adds to each entity's row of `field` the terms from its children, leaves first.
  SweepReport up(Field<double> field, const SweepOptions& options = {});
  /// Collective. Adds to each entity's row of `field` the terms from its parents, roots first.
  SweepReport down(Field<double> field, const SweepOptions& options = {});

 private:
  std::unique_ptr<detail::SweepPatterns> patterns_;
};

}  // namespace kinplace
