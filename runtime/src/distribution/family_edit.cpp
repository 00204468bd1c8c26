#include "distribution/family_edit.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

/// Drops the parent links of entities that are their own only parent, which makes them roots.
void drop_links_of_roots(std::vector<NumberedLink>& links, Index entity_count) {
  if (std::ranges::none_of(links, [](NumberedLink link) { return link.from == link.to; })) {
    return;
  }
  std::vector<bool> has_other_parent(entity_count);
  for (const auto& [from, to] : links) {
    has_other_parent[from] = has_other_parent[from] || from != to;
  }
  std::erase_if(links, [&](NumberedLink link) { return !has_other_parent[link.from]; });
}

/// Merges the old families, less the children that are removed or relinked, with the new links.
class FamilyMerger {
 public:
  FamilyMerger(const Share& old, const NewRows& rows, LinkTargets& targets, int rank)
      : old_(old), rows_(rows), targets_(targets), rank_(rank) {}

  /// Returns the families. The row of each parent's place is its number, until it is located.
  [[nodiscard]] Share merge(const Changes& changes) {
    group(changes);
    const std::size_t most = old_.family_parents.size() + linked_.size();
    share_.family_parents.reserve(most);
    share_.parent_places.reserve(most);
    share_.children.offsets.reserve(most + 1);
    share_.children.items.reserve(old_.children.items.size() + new_children_.items.size());
    auto next = linked_.begin();
    for (Index family = 0; family < old_.children.count(); ++family) {
      const EntityId parent = old_.family_parents[family];
      for (; next != linked_.end() && next->id < parent; ++next) {
        close_linked(*next);
      }
      keep_children(family);
      if (next != linked_.end() && next->id == parent) {
        close_linked(*next++);
      } else if (std::ssize(share_.children.items) > share_.children.offsets.back()) {
        const Place place = old_.parent_places[family];
        const std::int32_t row = place.rank == rank_ ? rows_.of_old(place.row) : -1;
        close(parent, row >= 0 ? row : targets_.number(parent));
      }
    }
    std::for_each(next, linked_.end(), [&](const Parent& parent) { close_linked(parent); });
    return std::move(share_);
  }

 private:
  /// The target of some new links, and the position of their list in `new_children_`.
  struct Parent {
    EntityId id = 0;
    std::int32_t number = 0;
    std::int32_t list = 0;
  };

  void group(const Changes& changes) {
    std::vector<NumberedLink> links = targets_.number(changes.parent_links, "parent");
    relinked_ = rows_.relinked(links, changes.cleared_parents);
    drop_links_of_roots(links, targets_.own_count());
    const RowSet parents(targets_.count(), [&](const auto& add) {
      std::ranges::for_each(links, add, &NumberedLink::to);
    });
    new_children_ = {std::ssize(parents.members()), [&](const auto& add) {
                       for (const auto& [from, to] : links) {
                         add(parents.position(to), from);
                       }
                     }};
    links = std::vector<NumberedLink>();
    linked_.reserve(parents.members().size());
    for (const std::int32_t number : parents.members()) {
      linked_.push_back({targets_.id(number), number, static_cast<std::int32_t>(linked_.size())});
    }
    // Often the own parents are in order already, and only a few foreign ones follow them.
    const auto rest = std::ranges::is_sorted_until(linked_, {}, &Parent::id);
    std::ranges::sort(rest, linked_.end(), {}, &Parent::id);
    std::ranges::inplace_merge(linked_, rest, {}, &Parent::id);
  }

  void keep_children(Index family) {
    for (const std::int32_t child : old_.children[family]) {
      if (const std::int32_t row = rows_.of_old(child); row >= 0 && !relinked_.contains(row)) {
        share_.children.items.push_back(row);
      }
    }
  }

  void close_linked(const Parent& parent) {
    std::vector<std::int32_t>& items = share_.children.items;
    std::ranges::copy(new_children_[parent.list], std::back_inserter(items));
    const auto first = items.begin() + share_.children.offsets.back();
    if (std::adjacent_find(first, items.end(), std::greater_equal()) != items.end()) {
      std::sort(first, items.end());
      items.erase(std::unique(first, items.end()), items.end());
    }
    close(parent.id, parent.number);
  }

  void close(EntityId parent, std::int32_t number) {
    share_.family_parents.push_back(parent);
    share_.parent_places.push_back({rank_, number});
    share_.children.close();
  }

  const Share& old_;
  const NewRows& rows_;
  LinkTargets& targets_;
  int rank_;
  RowSet relinked_;
  std::vector<Parent> linked_;  ///< In ascending order of id.
  Lists<std::int32_t> new_children_;
  Share share_;
};

}  // namespace

Share edit_families(const Communicator& comm, const Share& old, const NewRows& rows,
                    const Changes& changes, const IdDirectory& directory) {
  LinkTargets targets(comm, rows.ids(), *rows.index);
  Share share =
      comm.together([&] { return FamilyMerger(old, rows, targets, comm.rank()).merge(changes); });
  targets.locate(directory);
  comm.together([&] {
    require_rank_count(std::ssize(share.children.items), "links");
    for (Index family = 0; family < share.children.count(); ++family) {
      if (Place& place = share.parent_places[family]; place.row >= targets.own_count()) {
        targets.require_owner({share.children[family][0], place.row}, "parent");
        place = targets.place(place.row);
      }
    }
  });
  return share;
}

}  // namespace kinplace::detail
