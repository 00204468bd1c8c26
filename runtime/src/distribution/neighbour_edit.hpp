#pragma once

#include "distribution/linking.hpp"
#include "distribution/new_rows.hpp"

namespace kinplace::detail {

/// The changes to a rank's lists of neighbours and to its ghosts, prepared so that applying them
/// cannot fail.
class NeighbourEdit {
 public:
  /// Collective. Throws InputError for a new link from a foreign entity, or for a new link or
  /// request whose target no rank owns. Old ones are dropped when their target is gone.
  NeighbourEdit(const Communicator& comm, const Share& old, const NewRows& rows, const Edit& edit,
                const IdDirectory& directory);

  /// Makes sure that `lists`, which equal the old ones, have room for the changes.
  void make_room(Lists<std::int32_t>& lists) const;
  [[nodiscard]] bool fits(const Lists<std::int32_t>& lists) const;

  /// Edits the share's lists, which equal the old ones and have room, and sets its ghosts.
  void apply(const NewRows& rows, Share& share) noexcept;

  /// The exchange that fetches the new ghosts.
  ExchangePattern halo;

 private:
  void number_new_links(const NewRows& rows, const Changes& changes, LinkTargets& targets);
  /// Returns how many of the links that stay lead to each old row from `first_unsure_` on.
  [[nodiscard]] std::vector<std::int32_t> count_uses(const Share& old, const NewRows& rows,
                                                     bool has_new_request) const;
  void number_old_targets(const Share& old, const NewRows& rows, const Edit& edit,
                          LinkTargets& targets);
  void require_owners(const Edit& edit, LinkTargets& targets) const;
  void find_ghosts(const LinkTargets& targets);
  void renumber(const NewRows& rows, Lists<std::int32_t>& lists) const;

  Index entity_count_;
  Index most_links_ = 0;
  RowSet relinked_;
  Lists<std::int32_t> new_lists_;  ///< A list for each relinked row.
  /// The first old row that may get another number, and the new number of each from there on. That
  /// is -1 if the entity is gone, or if no link leads to it any more.
  std::int32_t first_unsure_ = 0;
  std::vector<std::int32_t> new_numbers_;
  bool renumbers_ = false;
  Share ghosts_;  ///< Holds only the new ghosts and requests.
};

}  // namespace kinplace::detail
