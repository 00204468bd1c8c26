// Rolls values up a hierarchy, from files to a file, as `kinplace-run reduce` does:
//
//   DistributedHierarchy taxa = read_hierarchy(comm, "taxa.csv");
//   Distribution cells(taxa, cut_in_order(taxa, Machine::uniform(ranks)));
//   RollUp sums = roll_up(cells, read_values("counts.csv", taxa, cells), {.over = Over::subtree});
//   write_roll_up("sums.csv", taxa, cells, sums);
//
// All calls are collective, and all ranks pass the same paths and options. docs/running.md
// describes the files. No rank reads, holds or writes much more than its share.
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/score.hpp>
#include <kinplace/runtime/distributed_hierarchy.hpp>
#include <kinplace/runtime/table.hpp>

namespace kinplace {

/// The content of a cell that has no value. It is a NaN of its own, which only is_value() detects.
inline constexpr double no_value = std::bit_cast<double>(0x7ff8'0000'4b49'4e50);

[[nodiscard]] inline bool is_value(double cell) {
  return std::bit_cast<std::uint64_t>(cell) != std::bit_cast<std::uint64_t>(no_value);
}

/// Rows of numbers for some or all of the entities that a Distribution has on this rank.
struct Values {
  Table cells{};
  /// For each of Distribution::entities(), a row of `cells` of its own, or -1 if it has none.
  std::vector<std::int32_t> row_of{};
  /// Whether some of `cells` may be no_value. Otherwise they are not searched for it.
  bool has_empty_cells = false;
  /// The columns' names, if they have any.
  std::vector<std::string> names{};
  /// The columns that count something, so that their sums must not be rounded.
  std::vector<Index> whole_columns{};
};

/// The matrices W that turn a row x into x * W^T: one, or one for each of Distribution::families().
struct Matrices {
  Table elements{};
  Index rows = 0;
  Index cols = 0;
  bool is_per_family = false;

  /// Returns each W transposed.
  [[nodiscard]] Factors factors() const;
};

/// Which rows make an entity's result.
enum class Over {
  children,  ///< Those of its children.
  subtree,   ///< Its own, and that of each descendant once.
  upward,    ///< Its own, and each child's result times W and the link's quantity. Only for sums.
};

/// Which entities have a result.
enum class ResultRows { parents, all };

struct RollUpOptions {
  Over over = Over::children;
  Op op = Op::sum;
  ResultRows rows = ResultRows::parents;
  /// The matrices, if any. Over::subtree takes only a single one, and Over::upward square ones.
  const Matrices* times = nullptr;
  /// For Over::upward, a quantity for each of Distribution::parent_links(). By default all are 1.
  std::span<const double> quantities{};
  GemmMode gemm = GemmMode::reproducible;
  /// The device that computes. By default it is the distribution's device.
  std::optional<Device> device{};
};

/// One rank's part of the result of a roll-up.
struct RollUp {
  /// The entity of each row of `cells`. An entity that no value reaches may be on no rank's list.
  std::vector<EntityId> entities{};
  Table cells{};
  /// The result of no values, which is every cell of an entity that is not listed.
  double empty = 0;
  ResultRows rows = ResultRows::parents;
  std::vector<std::string> names{};
  /// The number of cells with no value, over all entities on all ranks.
  std::int64_t values_missing = 0;
  /// This rank's figures, and on rank 0 the total.
  ReduceReport report{};
  /// The rows that this rank combined, counting a row once for each pass over it.
  Index rows_combined = 0;
};

/// Combines the values, and skips the cells that have none. If most entities have no row, time and
/// memory follow those that have, and their ancestors. Throws ShapeError, or InputError if options
/// conflict, a sum of whole numbers reaches 2^53, or the work would outgrow memory.
[[nodiscard]] RollUp roll_up(Distribution& distribution, Values values,
                             const RollUpOptions& options = {});

// In the next five calls, `distribution` must have been made from `hierarchy`. If its device is a
// GPU, the families' matrices are pinned in the memory that they are read into.

/// Reads a CSV or .npy file of values. If it is the hierarchy's own file, its column `quantity` is
/// no value for Over::upward. Throws InputError.
[[nodiscard]] Values read_values(const std::filesystem::path& path,
                                 const DistributedHierarchy& hierarchy,
                                 const Distribution& distribution, const ReadOptions& options = {},
                                 Over over = Over::children);

/// Returns the entities' weights as values, with a column for each weight. Throws InputError.
[[nodiscard]] Values weights_as_values(const DistributedHierarchy& hierarchy,
                                       const Distribution& distribution);

/// Reads a CSV or .npy file of matrices that fit `values`. Throws InputError.
[[nodiscard]] Matrices read_matrices(const std::filesystem::path& path,
                                     const DistributedHierarchy& hierarchy,
                                     const Distribution& distribution, const Values& values,
                                     const ReadOptions& options = {});

/// Returns the quantities that read_hierarchy_with_quantities found, for RollUpOptions::quantities.
[[nodiscard]] std::vector<double> link_quantities(const DistributedHierarchy& hierarchy,
                                                  const Distribution& distribution);

/// Writes a result atomically, in the hierarchy's order: as .npy if the file is so named, and else
/// as CSV. Returns how many ids got an apostrophe (see `raw_ids`, the only option that is used).
/// Throws InputError or OutputError.
std::int64_t write_roll_up(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                           const Distribution& distribution, const RollUp& result,
                           const WriteOptions& options = {});

/// Returns the plan that gives each node a run of consecutive entities, with its share of the first
/// weight, or many shorter runs if one rank would hold most parents of a large hierarchy. It needs
/// no search, and ignores families and constraints, so score it before use.
[[nodiscard]] Plan cut_in_order(const DistributedHierarchy& hierarchy, const Machine& machine);

/// Estimates whether make_plan at Effort::fast would save one roll-up more time than it takes,
/// given the score of cut_in_order. Of the files it uses only the sizes; either path may be empty.
[[nodiscard]] bool planning_pays(const DistributedHierarchy& hierarchy, const Score& in_order,
                                 Over over, const std::filesystem::path& values,
                                 const std::filesystem::path& times);

}  // namespace kinplace
