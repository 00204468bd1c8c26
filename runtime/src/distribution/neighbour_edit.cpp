#include "distribution/neighbour_edit.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {

NeighbourEdit::NeighbourEdit(const Communicator& comm, const Share& old, const NewRows& rows,
                             const Edit& edit, const IdDirectory& directory)
    : entity_count_(std::ssize(rows.ids())) {
  LinkTargets targets(comm, rows.ids(), *rows.index);
  comm.together([&] {
    number_new_links(rows, edit.changes, targets);
    most_links_ = std::ssize(old.neighbours.items) + std::ssize(new_lists_.items);
    number_old_targets(old, rows, edit, targets);
  });
  targets.locate(directory);
  comm.together([&] {
    require_owners(edit, targets);
    std::erase_if(ghosts_.requested,
                  [&](EntityId id) { return !targets.place(targets.number(id)).exists(); });
    renumbers_ = rows.kept.has_value();
    find_ghosts(targets);
  });
  halo = ExchangePattern(comm, ghosts_.ghost_places);
}

void NeighbourEdit::number_new_links(const NewRows& rows, const Changes& changes,
                                     LinkTargets& targets) {
  const std::vector<NumberedLink> links = targets.number(changes.neighbour_links, "neighbour");
  relinked_ = rows.relinked(links, changes.cleared_neighbours);
  new_lists_ = {std::ssize(relinked_.members()), [&](const auto& add) {
                  for (const auto& [from, to] : links) {
                    add(relinked_.position(from), to);
                  }
                }};
}

std::vector<std::int32_t> NeighbourEdit::count_uses(const Share& old, const NewRows& rows,
                                                    bool has_new_request) const {
  std::vector<std::int32_t> uses(old.row_count() - first_unsure_);
  bool may_lose_ghosts = has_new_request || rows.kept;
  const auto count = [&, first = first_unsure_](std::span<const std::int32_t> others, int step) {
    for (const std::int32_t other : others) {
      if (other >= first) {
        uses[other - first] += step;
        may_lose_ghosts = true;
      }
    }
  };
  for (const std::int32_t row : relinked_.members()) {
    if (const std::int32_t old_row = rows.old_row(row); old_row >= 0) {
      count(old.neighbours[old_row], -1);
    }
  }
  for (const EntityId id : rows.removed) {
    count(old.neighbours[old.index->find(old.entities, id)], -1);
  }
  if (may_lose_ghosts) {
    count(old.neighbours.items, 1);
  } else {
    std::ranges::fill(uses, 1);
  }
  return uses;
}

void NeighbourEdit::number_old_targets(const Share& old, const NewRows& rows, const Edit& edit,
                                       LinkTargets& targets) {
  first_unsure_ = static_cast<std::int32_t>(
      rows.kept ? old.index->find(old.entities, rows.removed.front()) : old.entity_count());
  new_numbers_ = count_uses(old, rows, edit.requested.has_value());
  for (std::int32_t row = first_unsure_; row < old.row_count(); ++row) {
    std::int32_t& number = new_numbers_[row - first_unsure_];
    if (number == 0) {
      number = -1;
    } else if (row < old.entity_count() && rows.of_old(row) >= 0) {
      number = rows.of_old(row);
    } else {
      number = targets.number(old.id_of(row));
    }
  }
  const std::span<const EntityId> wanted = edit.requested.value_or(old.requested);
  std::vector<std::int32_t> numbers(wanted.size());
  std::ranges::transform(wanted, numbers.begin(), [&](EntityId id) { return targets.number(id); });
  const RowSet distinct(targets.count(),
                        [&](const auto& add) { std::ranges::for_each(numbers, add); });
  for (const std::int32_t number : distinct.members()) {
    ghosts_.requested.push_back(targets.id(number));
  }
}

void NeighbourEdit::require_owners(const Edit& edit, LinkTargets& targets) const {
  for (Index list = 0; list < new_lists_.count(); ++list) {
    for (const std::int32_t number : new_lists_[list]) {
      if (number >= entity_count_) {
        targets.require_owner({relinked_.members()[list], number}, "neighbour");
      }
    }
  }
  for (const EntityId id : ghosts_.requested) {
    if (edit.requested && !targets.place(targets.number(id)).exists()) {
      throw InputError(fmt::format("entity {} is requested as a ghost, but no rank owns it", id));
    }
  }
}

void NeighbourEdit::find_ghosts(const LinkTargets& targets) {
  std::vector<std::pair<Place, std::int32_t>> found;
  for (auto number = static_cast<std::int32_t>(entity_count_); number < targets.count(); ++number) {
    if (targets.place(number).exists()) {
      found.emplace_back(targets.place(number), number);
    }
  }
  std::ranges::sort(found);
  std::vector<std::int32_t> rows(targets.count() - entity_count_, -1);
  for (const auto& [place, number] : found) {
    rows[number - entity_count_] = static_cast<std::int32_t>(entity_count_ + ghosts_.ghosts.size());
    ghosts_.ghosts.push_back(targets.id(number));
    ghosts_.ghost_places.push_back(place);
  }
  ghosts_.ghost_index.extend(ghosts_.ghosts);

  const auto row_of = [&](std::int32_t number) {
    return number < entity_count_ ? number : rows[number - entity_count_];
  };
  std::ranges::transform(new_lists_.items, new_lists_.items.begin(), row_of);
  for (std::int32_t old_row = first_unsure_; std::int32_t& number : new_numbers_) {
    renumbers_ = renumbers_ || (number >= 0 && row_of(number) != old_row);
    number = row_of(number);
    ++old_row;
  }
}

bool NeighbourEdit::fits(const Lists<std::int32_t>& lists) const {
  return std::cmp_greater(lists.offsets.capacity(), entity_count_) &&
         std::cmp_greater_equal(lists.items.capacity(), most_links_);
}

void NeighbourEdit::make_room(Lists<std::int32_t>& lists) const {
  // The spare room takes no memory until it is used, and saves later changes a copy.
  lists.offsets.reserve(entity_count_ + entity_count_ / 16 + 1);
  lists.items.reserve(most_links_ + most_links_ / 16);
}

void NeighbourEdit::renumber(const NewRows& rows, Lists<std::int32_t>& lists) const {
  const std::int32_t first = first_unsure_;
  std::int32_t* const items = lists.items.data();
  Index kept_rows = 0;
  Index kept_links = 0;
  Index link = 0;
  for (std::int32_t row = 0; row < lists.count(); ++row) {
    const Index end = lists.offsets[row + 1];
    if (rows.of_old(row) < 0) {
      link = end;
      continue;
    }
    for (; link < end; ++link) {
      const std::int32_t other =
          items[link] < first ? items[link] : new_numbers_[items[link] - first];
      items[kept_links] = other;
      kept_links += other >= 0 ? 1 : 0;
    }
    lists.offsets[++kept_rows] = kept_links;
  }
  lists.offsets.resize(kept_rows + 1);
  lists.items.resize(kept_links);
}

void NeighbourEdit::apply(const NewRows& rows, Share& share) noexcept {
  Lists<std::int32_t>& lists = share.neighbours;
  if (renumbers_) {
    renumber(rows, lists);
  }
  lists.offsets.resize(entity_count_ + 1, std::ssize(lists.items));
  lists.replace(relinked_.members(), new_lists_);
  share.ghosts = std::move(ghosts_.ghosts);
  share.ghost_places = std::move(ghosts_.ghost_places);
  share.ghost_index = std::move(ghosts_.ghost_index);
  share.requested = std::move(ghosts_.requested);
}

}  // namespace kinplace::detail
