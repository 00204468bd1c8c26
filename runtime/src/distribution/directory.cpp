#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "distribution/id_table.hpp"
#include "distribution/linking.hpp"

namespace kinplace::detail {
namespace {

struct Registration {
  EntityId id = 0;
  Place place;
};

Router route_to_directory(const Communicator& comm, std::span<const EntityId> ids) {
  // The hash's upper bits choose the rank, since the lower ones choose the slot in its table.
  return {comm, std::ssize(ids),
          [&](Index i) { return static_cast<int>((scramble(ids[i]) >> 32) * comm.size() >> 32); }};
}

IdTable index_registrations(const std::vector<Registration>& entries) {
  IdTable table(entries.size());
  for (const auto& [id, place] : entries) {
    if (const auto [first, is_new] = table.insert(id); !is_new) {
      throw InputError(fmt::format("ranks {} and {} both own entity {}; each id needs one owner",
                                   entries[first].place.rank, place.rank, id));
    }
  }
  return table;
}

}  // namespace

std::vector<Place> find_places(const Communicator& comm, std::span<const EntityId> own,
                               std::span<const EntityId> wanted) {
  const std::vector<Registration> entries = route_to_directory(comm, own).deliver([&](Index row) {
    return Registration{own[row], {comm.rank(), static_cast<std::int32_t>(row)}};
  });
  const IdTable table = comm.together([&] { return index_registrations(entries); });

  const Router questions = route_to_directory(comm, wanted);
  const std::vector<EntityId> asked = questions.deliver([&](Index i) { return wanted[i]; });
  const std::vector<Place> answers = questions.reply([&](Index i) {
    const std::int32_t entry = table.find(asked[i]);
    return entry < 0 ? Place{} : entries[entry].place;
  });
  return comm.together([&] {
    std::vector<Place> places(wanted.size());
    for (std::size_t i = 0; i < answers.size(); ++i) {
      places[questions.order()[i]] = answers[i];
    }
    return places;
  });
}

}  // namespace kinplace::detail
