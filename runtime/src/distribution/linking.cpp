#include "distribution/linking.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "distribution/id_table.hpp"

namespace kinplace::detail {
namespace {

/// A link between local numbers. This rank's ids are numbered first, and other ranks' ids after.
struct NumberedLink {
  std::int32_t from = 0;
  std::int32_t to = 0;
};

class Linker {
 public:
  Linker(const LinkedIds& outline, int rank)
      : outline_(outline), rank_(rank), own_count_(std::ssize(outline.ids)) {
    require_rank_count(own_count_, "entities");
    table_ = IdTable(outline.ids.size());
    for (const EntityId id : outline.ids) {
      if (!table_.insert(id).second) {
        throw InputError(fmt::format("rank {} owns entity {} twice; pass each id once", rank, id));
      }
    }
    parent_links_ = number(outline.parent_links, "parent");
    neighbour_links_ = number(outline.neighbour_links, "neighbour");
  }

  [[nodiscard]] std::span<const EntityId> foreign_ids() const {
    return std::span(table_.ids()).subspan(own_count_);
  }

  [[nodiscard]] Share finish(std::vector<Place> foreign_places) {
    foreign_places_ = std::move(foreign_places);
    require_owners(parent_links_, "parent");
    require_owners(std::span(neighbour_links_).subspan(outline_.droppable), "neighbour");
    std::erase_if(neighbour_links_, [&](NumberedLink link) { return !place(link.to).exists(); });
    drop_links_of_roots();
    Share share;
    share.entities.assign(outline_.ids.begin(), outline_.ids.end());
    add_families(share);
    add_neighbours(share);
    return share;
  }

 private:
  [[nodiscard]] EntityId id(std::int32_t number) const { return table_.ids()[number]; }
  [[nodiscard]] Place place(std::int32_t number) const {
    return number < own_count_ ? Place{rank_, number} : foreign_places_[number - own_count_];
  }

  std::vector<NumberedLink> number(std::span<const Link> links, const char* kind) {
    require_rank_count(std::ssize(table_.ids()) + std::ssize(links), "entities and links");
    std::vector<NumberedLink> numbered;
    numbered.reserve(links.size());
    std::int32_t from = 0;
    for (const Link& link : links) {
      // Links mostly come in the order of their entities.
      if (from + 1 < own_count_ && id(from + 1) == link.from) {
        ++from;
      } else if (from >= own_count_ || id(from) != link.from) {
        from = table_.find(link.from);
      }
      if (from < 0 || from >= own_count_) {
        throw InputError(fmt::format(
            "rank {} links entity {} to the {} {}, but does not own {}; a link starts from an "
            "entity of the rank that passes it",
            rank_, link.from, kind, link.to, link.from));
      }
      numbered.push_back({from, table_.insert(link.to).first});
    }
    return numbered;
  }

  void require_owners(std::span<const NumberedLink> links, const char* kind) const {
    for (const auto& [from, to] : links) {
      if (!place(to).exists()) {
        throw InputError(
            fmt::format("entity {} has the {} {}, which no rank owns; add it, or change the link",
                        id(from), kind, id(to)));
      }
    }
  }

  /// Drops the parent links of entities that are their own only parent, which makes them roots.
  void drop_links_of_roots() {
    std::vector<bool> has_other_parent(own_count_);
    for (const auto& [from, to] : parent_links_) {
      has_other_parent[from] = has_other_parent[from] || from != to;
    }
    std::erase_if(parent_links_, [&](NumberedLink link) { return !has_other_parent[link.from]; });
  }

  void add_families(Share& share) const {
    Lists<std::int32_t> by_parent(std::ssize(table_.ids()), [&](const auto& add) {
      for (const auto& [from, to] : parent_links_) {
        add(to, from);
      }
    });
    std::vector<std::pair<EntityId, std::int32_t>> parents;
    for (std::int32_t parent = 0; parent < by_parent.count(); ++parent) {
      if (!by_parent[parent].empty()) {
        parents.emplace_back(id(parent), parent);
      }
    }
    std::ranges::sort(parents);
    share.children.items.reserve(parent_links_.size());
    for (const auto& [parent_id, parent] : parents) {
      share.family_parents.push_back(parent_id);
      share.parent_places.push_back(place(parent));
      std::ranges::sort(by_parent[parent]);
      std::ranges::unique_copy(by_parent[parent], std::back_inserter(share.children.items));
      share.children.close();
    }
  }

  void add_neighbours(Share& share) const {
    std::vector<std::int32_t> ghost_rows(foreign_places_.size(), -1);
    std::vector<std::pair<Place, std::int32_t>> ghosts;
    for (const auto& [from, to] : neighbour_links_) {
      if (to >= own_count_ && std::exchange(ghost_rows[to - own_count_], 0) < 0) {
        ghosts.emplace_back(place(to), to);
      }
    }
    std::ranges::sort(ghosts);
    for (const auto& [ghost_place, ghost] : ghosts) {
      ghost_rows[ghost - own_count_] = static_cast<std::int32_t>(share.row_count());
      share.ghosts.push_back(id(ghost));
      share.ghost_places.push_back(ghost_place);
    }
    share.neighbours = {own_count_, [&](const auto& add) {
                          for (const auto& [from, to] : neighbour_links_) {
                            add(from, to < own_count_ ? to : ghost_rows[to - own_count_]);
                          }
                        }};
  }

  const LinkedIds& outline_;
  int rank_;
  Index own_count_;
  IdTable table_;
  std::vector<NumberedLink> parent_links_;
  std::vector<NumberedLink> neighbour_links_;
  std::vector<Place> foreign_places_;
};

}  // namespace

Share link_share(const Communicator& comm, const LinkedIds& outline) {
  Linker linker = comm.together([&] { return Linker(outline, comm.rank()); });
  std::vector<Place> places = find_places(comm, outline.ids, linker.foreign_ids());
  return comm.together([&] { return linker.finish(std::move(places)); });
}

}  // namespace kinplace::detail
