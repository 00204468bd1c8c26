// Reads a hierarchy and its plans on all ranks, so that no rank holds or parses the whole of them.
//
//   DistributedHierarchy hierarchy = read_hierarchy(comm, "cells.csv");
//   Plan plan = read_plan("plan.csv", hierarchy, Machine::uniform(ranks));
//   Distribution cells(hierarchy, plan);
//
// The calls are collective, and give the results, warnings and errors of their serial forms in
// partition/files.hpp. Only rank 0 calls `on_warning` and `on_input`. A Plan or OldPlan here holds
// the nodes of this rank's block only.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include <mpi.h>

#include <kinplace/partition/files.hpp>
#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
struct BlockData;
class Communicator;
}  // namespace detail

/// A hierarchy of which each rank holds a block of consecutive entities, numbered as in the serial
/// Hierarchy. It never changes, and copies share their storage. It communicates on a duplicate of
/// the communicator, so destroy it on every rank before MPI_Finalize.
class DistributedHierarchy {
 public:
  /// Collective. Scatters rank 0's hierarchy, which that rank keeps. The others may pass null.
  DistributedHierarchy(MPI_Comm comm, const Hierarchy* whole);
  /// Wraps the data that the library's readers make.
  explicit DistributedHierarchy(detail::BlockData data);

  /// These three count over all ranks. A link joins a family to one of its children.
  [[nodiscard]] EntityId entity_count() const;
  [[nodiscard]] EntityId family_count() const;
  [[nodiscard]] EntityId link_count() const;
  /// Returns the number of this rank's first entity.
  [[nodiscard]] EntityId first() const;
  /// Returns this rank's entities, numbered from 0, with their names, weights and constraints. Its
  /// families mean nothing.
  [[nodiscard]] const Hierarchy& block() const;

  /// Collective. Returns the whole hierarchy on rank 0, and nothing on the other ranks.
  [[nodiscard]] std::optional<Hierarchy> gather() const;

  // The rest is for the library's own use.

  [[nodiscard]] const detail::Communicator& comm() const;
  /// Tells whether rank 0 holds the whole hierarchy, so that gather() costs nothing.
  [[nodiscard]] bool is_gathered() const;
  /// On a single rank, the first call lists the parents and nets, in linear time.
  [[nodiscard]] const detail::BlockData& data() const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

/// Collective. Reads a hierarchy file. Throws InputError.
[[nodiscard]] DistributedHierarchy read_hierarchy(MPI_Comm comm, const std::filesystem::path& path,
                                                  const ReadOptions& options = {});

/// Collective. Also reads the `quantity` column of a CSV file, which says how many times a link's
/// child counts in its parent. Throws InputError, also for a link that is given twice.
[[nodiscard]] DistributedHierarchy read_hierarchy_with_quantities(MPI_Comm comm,
                                                                  const std::filesystem::path& path,
                                                                  const ReadOptions& options = {});

[[nodiscard]] DistributedHierarchy read_constraints(const std::filesystem::path& path,
                                                    const DistributedHierarchy& hierarchy,
                                                    const ReadOptions& options = {});

[[nodiscard]] DistributedHierarchy read_weights(const std::filesystem::path& journal,
                                                const DistributedHierarchy& hierarchy,
                                                const ReadOptions& options = {});

[[nodiscard]] Plan read_plan(const std::filesystem::path& path,
                             const DistributedHierarchy& hierarchy, const Machine& machine,
                             const ReadOptions& options = {});

[[nodiscard]] OldPlan read_old_plan(const std::filesystem::path& path,
                                    const DistributedHierarchy& hierarchy, const Machine& machine,
                                    const ReadOptions& options = {});

/// Collective. Returns, on every rank, how many ids of all ranks got an apostrophe.
std::int64_t write_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options = {});

}  // namespace kinplace
