// Assembly combines contributions into the rows that they belong to, on whichever rank owns those.
// This adds the elements' loads into their corner nodes:
//
//   std::vector<std::int32_t> corner_rows = nodes.request_ghosts(corner_ids);
//   Assembly assembly = Assembly::to_rows(nodes, corner_rows);
//   assembly.add(corner_loads, load);  // in every step
//
// Fields hold doubles, floats or 64-bit integers, and the operation is sum, min or max. A sum is
// exact until it is rounded once. If an integer sum does not fit, all ranks throw OverflowError and
// write nothing. Make the patterns again after the distribution has changed. A call whose fields
// all lie on the distribution's GPU runs there, and only its messages cross the bus.
#pragma once

#include <memory>
#include <span>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class AssemblyPattern;
class GhostReturn;
}  // namespace detail

/// The target of each of a rank's contributions. Results depend neither on the contributions' order
/// nor on the ranks that make them. A rank sends one partial result for each foreign target,
/// however many contributions it has. All calls are collective, and may throw ShapeError.
class Assembly {
 public:
  /// Contribution i goes to rows[i], which is an entity's or a ghost's row, or -1 for nowhere.
  [[nodiscard]] static Assembly to_rows(const Distribution& distribution,
                                        std::span<const std::int32_t> rows);
  /// Contribution i goes to the entity ids[i], on any rank. Throws InputError if none owns it.
  [[nodiscard]] static Assembly to_entities(const Distribution& distribution,
                                            std::span<const EntityId> ids);
  /// Contribution i goes to the neighbour link links[i], on any rank. A result has a row for each
  /// position of Distribution::neighbours(), as the coefficients of a SparseMatrix do. Of repeated
  /// links the first gets all. Throws InputError if there is no such link.
  [[nodiscard]] static Assembly to_links(const Distribution& distribution,
                                         std::span<const Link> links);

  /// Combines each row of `contributions` into its target's row of `field`, together with the value
  /// that is there. The rows of ghosts are neither read nor written.
  void add(ConstNumberField contributions, NumberField field, Op op = Op::sum) const;
  /// Does the same, but overwrites `out`. A row with no contribution gets the result of no values.
  void reduce(ConstNumberField contributions, NumberField out, Op op = Op::sum) const;

 private:
  explicit Assembly(std::shared_ptr<const detail::AssemblyPattern> pattern);

  std::shared_ptr<const detail::AssemblyPattern> pattern_;
};

/// The reverse of a Halo: combines the ghosts' rows of one field into their owners' rows, and
/// leaves the ghosts' rows as they are. The field's memory must not move. An exchange waits only
/// for neighbouring ranks, unless it sums integers or some rank's field is on a GPU.
///
/// Floating-point sums that a program has put in its ghosts' rows are already rounded, in a way
/// that depends on the placement. An Assembly of the single terms gives the same bits on any ranks.
class ReverseHalo {
 public:
  /// Collective. `field` has rows for the entities and the ghosts. Throws ShapeError.
  ReverseHalo(const Distribution& distribution, NumberField field, Op op = Op::sum);
  ReverseHalo(ReverseHalo&& other) noexcept;
  ReverseHalo& operator=(ReverseHalo&& other) noexcept;
  ~ReverseHalo();

  /// Collective. Throws ShapeError if the distribution has changed.
  void exchange() {
    begin();
    wait();
  }

  /// These split exchange() in two, to overlap it with work. Between them the entities' rows may be
  /// read and written, but the ghosts' rows must not be written.
  void begin();
  void wait();

 private:
  std::unique_ptr<detail::GhostReturn> exchange_;
};

}  // namespace kinplace
