// The directory records which rank owns each id. Its entries are spread evenly over the ranks, so
// finding any number of owners takes one round of questions and one of answers. Ids that fill a
// quarter of their range or more are dealt out in blocks, and take 4 bytes each in a plain array.
// Any others are placed by a hash.
#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "distribution/id_table.hpp"
#include "mpi/router.hpp"

namespace kinplace::detail {

/// All calls are collective. After an error the directory must be discarded.
class IdDirectory {
 public:
  /// Enters each rank's `own` ids. Throws InputError for an id that two ranks own.
  IdDirectory(const Communicator& comm, std::span<const EntityId> own);

  void remove(std::span<const EntityId> own);
  /// Throws InputError for an id that has an owner already.
  void add(std::span<const EntityId> own);

  /// Returns the rank that owns each id, or -1 if none does.
  [[nodiscard]] std::vector<int> owners_of(std::span<const EntityId> ids) const;

  /// The number of ids that all ranks have removed. Their entries still take up memory.
  Index removed_count = 0;

 private:
  [[nodiscard]] Router route(std::span<const EntityId> ids) const;
  /// Returns the id's position in `listed_` on the rank that has its entry, or -1 if it is hashed.
  [[nodiscard]] Index position_of(EntityId id) const;
  [[nodiscard]] int& entry(EntityId id);

  const Communicator& comm_;
  // The ids from `lowest_` up to `lowest_ + range_` have their owners in `listed_`.
  std::uint64_t lowest_ = 0;
  std::uint64_t range_ = 0;
  std::vector<int> listed_;
  // These hold the other ids, and their owners.
  IdTable hashed_ids_;
  std::vector<int> hashed_;
};

}  // namespace kinplace::detail
