#include <memory>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "balance/migration_data.hpp"
#include "distribution/id_table.hpp"
#include "distribution/linking.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// One rank's entities and links after its changes.
struct Edited {
  Edited() = default;

  Edited(const Share& share, const Changes& changes, int rank) {
    IdTable removed(changes.removed.size());
    for (const EntityId id : changes.removed) {
      removed.insert(id);
    }
    std::vector<bool> is_own(removed.ids().size());
    for (std::int32_t row = 0; row < share.entity_count(); ++row) {
      if (const std::int32_t number = removed.find(share.entities[row]); number >= 0) {
        is_own[number] = true;
      } else {
        kept.push_back(row);
        ids.push_back(share.entities[row]);
      }
    }
    if (const auto foreign = std::ranges::find(is_own, false); foreign != is_own.end()) {
      throw InputError(fmt::format("rank {} cannot remove entity {}, which it does not own", rank,
                                   removed.ids()[foreign - is_own.begin()]));
    }
    ids.insert(ids.end(), changes.added.begin(), changes.added.end());
    parent_links = relinked(parent_links_of(share), removed, changes.parent_links);
    neighbour_links = relinked(neighbour_links_of(share), removed, changes.neighbour_links);
  }

  /// Returns the old links, less those from `unlinked` or relinked entities, and then the new ones.
  static std::vector<Link> relinked(std::vector<Link> links, IdTable unlinked,
                                    std::span<const Link> new_links) {
    for (const Link& link : new_links) {
      unlinked.insert(link.from);
    }
    std::erase_if(links, [&](const Link& link) { return unlinked.find(link.from) >= 0; });
    links.insert(links.end(), new_links.begin(), new_links.end());
    return links;
  }

  std::vector<std::int32_t> kept;
  std::vector<EntityId> ids;
  std::vector<Link> parent_links;
  std::vector<Link> neighbour_links;
};

}  // namespace
}  // namespace detail

Migration Distribution::change(const Changes& changes) {
  const detail::Communicator& comm = data_->comm;
  detail::Edited edited;
  std::shared_ptr<detail::MigrationData> migration;
  detail::require_agreement(comm.get(), "change", {}, [&] {
    edited = {data_->share, changes, comm.rank()};
    migration = std::make_shared<detail::MigrationData>(detail::MigrationData{
        .context = data_->context, .before = data_->share, .kept = std::move(edited.kept)});
  });
  const Index old_links = std::ssize(edited.neighbour_links) - std::ssize(changes.neighbour_links);
  auto changed = std::make_shared<detail::DistributionData>(
      data_->context, detail::link_share(comm, {edited.ids, edited.parent_links,
                                                edited.neighbour_links, old_links}));
  detail::require_no_cycle(*changed);
  migration->after = changed->share;
  std::exchange(data_, std::move(changed))->is_outdated = true;
  return Migration(std::move(migration));
}

}  // namespace kinplace
