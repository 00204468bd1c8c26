#include "distribution/linking.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "distribution/family_edit.hpp"
#include "distribution/neighbour_edit.hpp"

namespace kinplace::detail {
namespace {

/// How much all ranks change together.
struct EditSize {
  /// Collective.
  EditSize(const Communicator& comm, const NewRows& rows, const Changes& changes) {
    std::array counts{
        static_cast<double>(rows.removed.size()), static_cast<double>(changes.added.size()),
        static_cast<double>(changes.parent_links.size() + changes.cleared_parents.size())};
    comm.add_up(counts);
    removed = static_cast<Index>(counts[0]);
    added = static_cast<Index>(counts[1]);
    touches_families = removed + added > 0 || counts[2] > 0;
  }

  Index removed = 0;
  Index added = 0;
  bool touches_families = false;
};

/// Collective. Takes the directory out of the context, so that an error discards it, and brings it
/// up to date. It is built afresh where that is cheaper, or frees many entries.
std::unique_ptr<IdDirectory> take_directory(const DistributionData& data, const NewRows& rows,
                                            const Changes& changes, const EditSize& size) {
  std::unique_ptr<IdDirectory> directory = std::move(data.context->directory);
  if (!directory || directory->removed_count + size.removed + size.added > data.entity_count) {
    directory.reset();
    return std::make_unique<IdDirectory>(data.comm, rows.ids());
  }
  if (size.removed > 0) {
    directory->remove(rows.removed);
    directory->removed_count += size.removed;
  }
  if (size.added > 0) {
    directory->add(changes.added);
  }
  return directory;
}

/// Collective. Returns whether a new parent link starts from an entity that has children. Only such
/// a link can close a cycle.
bool relinks_a_parent(const DistributionData& data, const Changes& changes) {
  const bool relinks = std::ranges::any_of(changes.parent_links, [&](const Link& link) {
    return std::ranges::binary_search(data.pattern.parents, link.from);
  });
  return data.comm.combine(Index{relinks}, MPI_MAX) != 0;
}

/// Collective. Returns a state with the new entities and families, and no neighbours yet.
std::shared_ptr<DistributionData> with_new_families(const DistributionData& old, NewRows& rows,
                                                    const Edit& edit,
                                                    const IdDirectory& directory) {
  Share share = edit_families(old.comm, old.share, rows, edit.changes, directory);
  old.comm.together([&] { share.entities = rows.take_ids(); });
  share.index = rows.index;
  auto data = std::make_shared<DistributionData>(old.context, std::move(share));
  if (!edit.is_acyclic && (old.entity_count == 0 || relinks_a_parent(*data, edit.changes))) {
    require_no_cycle(*data);
  }
  return data;
}

}  // namespace

std::optional<std::vector<std::int32_t>> apply_edit(std::shared_ptr<DistributionData>& data,
                                                    const Edit& edit) {
  const Communicator& comm = data->comm;
  NewRows rows = comm.together([&] { return NewRows(data->share, edit.changes, comm.rank()); });
  const EditSize size(comm, rows, edit.changes);
  std::unique_ptr<IdDirectory> directory = take_directory(*data, rows, edit.changes, size);
  NeighbourEdit neighbours(comm, data->share, rows, edit, *directory);
  std::shared_ptr<DistributionData> next =
      size.touches_families ? with_new_families(*data, rows, edit, *directory) : nullptr;

  // An operation in progress shares the old state, which must then be copied and not taken.
  const bool is_shared = data.use_count() > 1;
  const bool takes_lists = !is_shared && neighbours.fits(data->share.neighbours);
  Lists<std::int32_t> lists;
  comm.together([&] {
    if (!takes_lists) {
      neighbours.make_room(lists);
      lists = data->share.neighbours;
    }
    if (!next && is_shared) {
      next = std::make_shared<DistributionData>(*data);
    }
  });
  if (takes_lists) {
    lists = std::move(data->share.neighbours);
  }
  if (!next) {
    next = std::make_shared<DistributionData>(std::move(*data));
  }
  next->share.neighbours = std::move(lists);
  neighbours.apply(rows, next->share);
  next->kept.links = {};
  next->halo = std::move(neighbours.halo);
  next->context->directory = std::move(directory);
  ++next->context->version;
  data = std::move(next);
  return std::move(rows.kept);
}

std::vector<Place> places_of(const DistributionData& data, std::span<const EntityId> ids) {
  const Communicator& comm = data.comm;
  std::unique_ptr<IdDirectory>& directory = data.context->directory;
  if (!directory) {
    directory = std::make_unique<IdDirectory>(comm, data.share.entities);
  }
  LinkTargets targets(comm, data.share.entities, *data.share.index);
  std::vector<Place> places;
  comm.together([&] {
    places.reserve(ids.size());
    for (const EntityId id : ids) {
      places.push_back({.row = targets.number(id)});
    }
  });
  targets.locate(*directory);
  for (Place& place : places) {
    place = targets.place(place.row);
  }
  return places;
}

std::vector<Place> owned_places(const DistributionData& data, std::span<const EntityId> ids,
                                const char* use) {
  std::vector<Place> places = places_of(data, ids);
  data.comm.together([&] {
    if (const auto lost = std::ranges::find(places, -1, &Place::rank); lost != places.end()) {
      throw InputError(
          fmt::format("entity {} {}, but no rank owns it", ids[lost - places.begin()], use));
    }
  });
  return places;
}

}  // namespace kinplace::detail
