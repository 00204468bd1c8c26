// Copies data between ranks while the entities stay where they are: records to the owners of ids,
// rows of different lengths to the ghosts, and whole fields to and from one rank.
//
//   Ragged<Particle> inside = send_to_owners(cells, cell_of_particle, particles);
//   Ragged<Particle> nearby = with_ghosts(cells, inside);
//   std::vector<double> all = gather(cells, heat);  // on rank 0, by ascending id
//
// All calls are collective, take any trivially copyable type, and throw ShapeError if shapes do not
// fit or ranks disagree.
#pragma once

#include <span>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

struct GatherOptions {
  /// The rank that holds the whole field, with a row for each entity in ascending order of id.
  int root = 0;
  /// The number of a vector's elements in one row. Views and ragged fields ignore it.
  Index width = 1;
};

namespace detail {

/// Two migrations, which bring all rows to the root and then sort them by id.
struct Gathering {
  Migration collect;
  Migration sort;
};

[[nodiscard]] Gathering plan_gather(const Distribution& distribution, int root);
[[nodiscard]] Migration plan_scatter(const Distribution& distribution, int root);
[[nodiscard]] Migration plan_ghost_copies(const Distribution& distribution);

}  // namespace detail

/// Sends each row of `records`, of a type known only at run time, to the owner of its id. Puts the
/// records that arrive into `room`, and returns their offsets.
[[nodiscard]] std::vector<Index> send_to_owners(const Distribution& distribution,
                                                std::span<const EntityId> ids,
                                                AnyConstField records, Migration::Room room);

/// Sends records[i] to the rank that owns ids[i], and returns a row of the records that arrive for
/// each of this rank's entities. A row is sorted by the records' bytes, so it does not depend on
/// which ranks sent them, provided that their type has no padding. Throws InputError for an id that
/// no rank owns.
template <std::ranges::contiguous_range Records>
[[nodiscard]] Ragged<ElementOf<Records>> send_to_owners(const Distribution& distribution,
                                                        std::span<const EntityId> ids,
                                                        const Records& records) {
  Ragged<ElementOf<Records>> arrived;
  arrived.offsets = send_to_owners(distribution, ids, records, Migration::Room::in(arrived.values));
  return arrived;
}

/// The halo exchange for rows of different lengths. Returns the entities' rows of `field`, followed
/// by each ghost's row as its owner has it. Any ghosts' rows in `field` are ignored.
template <class T>
[[nodiscard]] Ragged<T> with_ghosts(const Distribution& distribution, const Ragged<T>& field) {
  return detail::plan_ghost_copies(distribution).migrate(field);
}

template <class T>
[[nodiscard]] RaggedBuffer<T> with_ghosts(const Distribution& distribution,
                                          const RaggedBuffer<T>& field) {
  return detail::plan_ghost_copies(distribution).migrate(field);
}

/// Copies all ranks' rows of `field` to `whole`, which has Distribution::global_count() rows on the
/// root and none on the other ranks.
void gather(const Distribution& distribution, AnyConstField field, AnyField whole,
            const GatherOptions& options = {});

/// Return the whole field on the root, and an empty one on the other ranks.
template <class T>
[[nodiscard]] std::vector<T> gather(const Distribution& distribution, const std::vector<T>& field,
                                    const GatherOptions& options = {}) {
  const auto [collect, sort] = detail::plan_gather(distribution, options.root);
  return sort.migrate(collect.migrate(field, options.width), options.width);
}

template <class T>
[[nodiscard]] Ragged<T> gather(const Distribution& distribution, const Ragged<T>& field,
                               const GatherOptions& options = {}) {
  const auto [collect, sort] = detail::plan_gather(distribution, options.root);
  return sort.migrate(collect.migrate(field));
}

/// Copies the root's rows of `whole` to the entities' rows of `field`. On the other ranks `whole`
/// has no rows. The rows of ghosts are left unchanged.
void scatter(const Distribution& distribution, AnyConstField whole, AnyField field,
             const GatherOptions& options = {});

/// Return this rank's rows of the root's field. The other ranks pass an empty one.
template <class T>
[[nodiscard]] std::vector<T> scatter(const Distribution& distribution, const std::vector<T>& whole,
                                     const GatherOptions& options = {}) {
  return detail::plan_scatter(distribution, options.root).migrate(whole, options.width);
}

template <class T>
[[nodiscard]] Ragged<T> scatter(const Distribution& distribution, const Ragged<T>& whole,
                                const GatherOptions& options = {}) {
  return detail::plan_scatter(distribution, options.root).migrate(whole);
}

}  // namespace kinplace
