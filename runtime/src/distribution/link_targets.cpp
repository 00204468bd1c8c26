#include "distribution/link_targets.hpp"

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {

std::int32_t LinkTargets::number(EntityId id) {
  if (const std::int32_t row = index_.find(own_, id); row >= 0) {
    return row;
  }
  require_rank_count(count() + 1, "entities and links");
  return static_cast<std::int32_t>(own_count()) + foreign_.insert(id).first;
}

std::vector<NumberedLink> LinkTargets::number(std::span<const Link> links, const char* kind) {
  require_rank_count(own_count() + std::ssize(links), "entities and links");
  std::vector<NumberedLink> numbered;
  numbered.reserve(links.size());
  std::int32_t from = 0;
  for (const Link& link : links) {
    // Links mostly come in the order of their entities.
    if (from + 1 < own_count() && own_[from + 1] == link.from) {
      ++from;
    } else if (from >= own_count() || own_[from] != link.from) {
      from = index_.find(own_, link.from);
    }
    if (from < 0) {
      throw InputError(fmt::format(
          "rank {} links entity {} to the {} {}, but does not own {}; a link starts from an "
          "entity of the rank that passes it",
          comm_.rank(), link.from, kind, link.to, link.from));
    }
    numbered.push_back({from, number(link.to)});
  }
  return numbered;
}

void LinkTargets::locate(const IdDirectory& directory) {
  const std::vector<EntityId>& ids = foreign_.ids();
  const std::vector<int> owners = directory.owners_of(ids);
  const Router router(comm_, std::ssize(ids), [&](Index i) { return owners[i]; });
  places_ = router.ask(
      std::ssize(ids), Place{}, [&](Index i) { return ids[i]; },
      [&](EntityId id) { return Place{comm_.rank(), index_.find(own_, id)}; });
}

void LinkTargets::require_owner(NumberedLink link, const char* kind) const {
  if (!place(link.to).exists()) {
    throw InputError(
        fmt::format("entity {} has the {} {}, which no rank owns; add it, or change the link",
                    id(link.from), kind, id(link.to)));
  }
}

}  // namespace kinplace::detail
