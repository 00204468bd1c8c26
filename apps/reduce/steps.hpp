#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>
#include <kinplace/partition/plan.hpp>

#include "common/hardware/table.hpp"
#include "reduce/planned_share.hpp"
#include "reduce/reduce_files.hpp"

namespace kinplace::app {

/// A hierarchy that turns a reduction over subtrees into one over children, for inputs where two
/// paths may lead to one descendant. A new entity is appended for each parent, in order, on that
/// parent's node. Its children are the parent and each of its descendants, once.
struct Descendants {
  Hierarchy hierarchy;
  Plan plan;
};

/// Builds the Descendants, or returns nullopt for a forest, which reduce_subtrees handles as it is.
/// Throws InputError if there are too many pairs of parent and descendant.
[[nodiscard]] std::optional<Descendants> list_descendants(const Hierarchy& hierarchy,
                                                          const Plan& plan);

struct Values {
  Table rows;  ///< A row for each of this rank's entities.
  /// The rows of the entities that have no value. They hold zeros.
  std::vector<Index> missing;
  /// The columns' names, if the source has them. Only rank 0 has these.
  std::vector<std::string> names;
  /// For each column, whether the source holds whole numbers. Only rank 0's are used.
  std::vector<bool> whole_columns;
};

/// Collective. Loads each rank's rows from a CSV or .npy file, or without one from the weights.
[[nodiscard]] Values load_values(const PlannedShare& share,
                                 const std::optional<std::filesystem::path>& path,
                                 const ReadOptions& options);

/// The matrices W that one rank needs: a single one, or one for each family of its share.
struct Matrices {
  Table elements;
  Index rows = 0;
  Index cols = 0;
  bool is_per_family = false;

  /// Returns each W transposed, since rows are multiplied as x * W^T.
  [[nodiscard]] Factors factors() const;
};

/// Collective. Loads W from a .npy file or a CSV of bare numbers, for rows of `width` values.
/// Where the file and `value_names` both name their columns, they are matched by name.
[[nodiscard]] Matrices load_matrices(const PlannedShare& share, const std::filesystem::path& path,
                                     Index width, const std::vector<std::string>& value_names,
                                     const ReadOptions& options);

/// Collective. Fills `result` with a row for each of this rank's parents. Every operation leaves
/// out the entities that have no value, for which it may overwrite `values`. Throws InputError
/// where a sum of whole numbers may have been rounded.
[[nodiscard]] ReduceReport reduce_values(PlannedShare& share, Over over, Op op,
                                         ReduceOptions options, Values& values,
                                         const Table& result);

/// Collective. Atomically writes all ranks' rows of `result` in the order of the parents. They
/// stream through rank 0 in chunks, so no shared file system is needed. Without `names`, CSV
/// columns are v0, v1 and so on. Returns, on rank 0, how many ids got a spreadsheet apostrophe.
std::int64_t write_result(const PlannedShare& share, const std::filesystem::path& path,
                          const Table& result, std::span<const std::string> names,
                          bool has_raw_ids);

}  // namespace kinplace::app
