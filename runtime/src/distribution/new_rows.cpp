#include "distribution/new_rows.hpp"

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {

NewRows::NewRows(const Share& old, const Changes& changes, int rank)
    : index(old.index), old_(old.entities), rank_(rank) {
  if (changes.removed.empty() && changes.added.empty()) {
    return;
  }
  changed_.emplace().reserve(old_.size() + changes.added.size());
  if (changes.removed.empty()) {
    changed_->assign(old_.begin(), old_.end());
  } else {
    remove(changes.removed);
  }
  require_rank_count(std::ssize(*changed_) + std::ssize(changes.added), "entities");
  changed_->insert(changed_->end(), changes.added.begin(), changes.added.end());
  IdIndex extended = kept ? IdIndex() : *index;
  if (const std::int32_t repeat = extended.extend(ids()); repeat >= 0) {
    throw InputError(
        fmt::format("rank {} owns entity {} twice; pass each id once", rank, ids()[repeat]));
  }
  index = std::make_shared<const IdIndex>(std::move(extended));
}

void NewRows::remove(std::span<const EntityId> unwanted) {
  shifted_.resize(old_.size());
  for (const EntityId id : unwanted) {
    const std::int32_t row = index->find(old_, id);
    if (row < 0) {
      throw InputError(
          fmt::format("rank {} cannot remove entity {}, which it does not own", rank_, id));
    }
    shifted_[row] = -1;
  }
  kept.emplace().reserve(old_.size());
  for (std::int32_t row = 0; row < std::ssize(old_); ++row) {
    if (shifted_[row] < 0) {
      removed.push_back(old_[row]);
    } else {
      shifted_[row] = static_cast<std::int32_t>(kept->size());
      kept->push_back(row);
      changed_->push_back(old_[row]);
    }
  }
}

RowSet NewRows::relinked(std::span<const NumberedLink> links,
                         std::span<const EntityId> cleared) const {
  return {
      std::ssize(ids()), [&](const auto& add) {
        for (const NumberedLink& link : links) {
          add(link.from);
        }
        for (const EntityId id : cleared) {
          const std::int32_t row = index->find(ids(), id);
          if (row < 0) {
            throw InputError(fmt::format(
                "rank {} cannot clear the links of entity {}, which it does not own", rank_, id));
          }
          add(row);
        }
      }};
}

}  // namespace kinplace::detail
