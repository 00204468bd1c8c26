#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "distribution/link_targets.hpp"
#include "distribution/row_set.hpp"
#include "distribution/share.hpp"

namespace kinplace::detail {

/// A rank's entities after a change: those that remain, in their old order, and then the added.
class NewRows {
 public:
  /// Throws InputError if a removed id is not this rank's, or an added one is.
  NewRows(const Share& old, const Changes& changes, int rank);

  [[nodiscard]] std::span<const EntityId> ids() const { return changed_ ? *changed_ : old_; }
  /// Returns the new row of an old one, or -1 if it was removed.
  [[nodiscard]] std::int32_t of_old(std::int32_t row) const { return kept ? shifted_[row] : row; }
  /// Returns the old row of a new one, or -1 if it was added.
  [[nodiscard]] std::int32_t old_row(std::int32_t row) const {
    if (row >= std::ssize(old_) - std::ssize(removed)) {
      return -1;
    }
    return kept ? (*kept)[row] : row;
  }

  /// Returns the rows whose links are replaced: those that `links` start from, and the `cleared`.
  [[nodiscard]] RowSet relinked(std::span<const NumberedLink> links,
                                std::span<const EntityId> cleared) const;

  /// Returns the ids for the new share. After that, ids() must not be called.
  [[nodiscard]] std::vector<EntityId> take_ids() {
    return changed_ ? std::move(*changed_) : std::vector(old_);
  }

  std::shared_ptr<const IdIndex> index;
  /// The old rows that remain, if any are removed.
  std::optional<std::vector<std::int32_t>> kept;
  /// The ids of the removed rows, each once.
  std::vector<EntityId> removed;

 private:
  void remove(std::span<const EntityId> unwanted);

  const std::vector<EntityId>& old_;
  int rank_;
  std::optional<std::vector<EntityId>> changed_;
  std::vector<std::int32_t> shifted_;
};

}  // namespace kinplace::detail
