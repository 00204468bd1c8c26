#include "distribution/directory.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {
namespace {

/// So many consecutive ids have their entries on one rank.
constexpr std::uint64_t directory_block = 16;

}  // namespace

IdDirectory::IdDirectory(const Communicator& comm, std::span<const EntityId> own) : comm_(comm) {
  EntityId lowest = std::numeric_limits<EntityId>::max();
  EntityId highest = std::numeric_limits<EntityId>::min();
  for (const EntityId id : own) {
    lowest = std::min(lowest, id);
    highest = std::max(highest, id);
  }
  lowest_ = comm.combine(lowest, MPI_MIN);
  const std::uint64_t spread = comm.combine(highest, MPI_MAX) - lowest_;
  if (spread / 4 < static_cast<std::uint64_t>(comm.combine(std::ssize(own), MPI_SUM))) {
    range_ = spread + 1;
    const std::uint64_t blocks = range_ / directory_block / comm.size() + 1;
    comm.together([&] { listed_.assign(blocks * directory_block, -1); });
  }
  add(own);
}

Router IdDirectory::route(std::span<const EntityId> ids) const {
  const auto ranks = static_cast<std::uint64_t>(comm_.size());
  // The hash's upper bits choose the rank, since the lower ones choose the slot in its table.
  return {comm_, std::ssize(ids), [&](Index i) {
            const std::uint64_t offset = ids[i] - lowest_;
            const std::uint64_t block = offset / directory_block;
            return static_cast<int>(offset < range_ ? block % ranks
                                                    : (scramble(block) >> 32) * ranks >> 32);
          }};
}

Index IdDirectory::position_of(EntityId id) const {
  const std::uint64_t offset = id - lowest_;
  const std::uint64_t block = offset / directory_block / comm_.size();
  return offset < range_ ? static_cast<Index>(block * directory_block + offset % directory_block)
                         : -1;
}

int& IdDirectory::entry(EntityId id) {
  if (const Index position = position_of(id); position >= 0) {
    return listed_[position];
  }
  const auto [number, is_new] = hashed_ids_.insert(id);
  return is_new ? hashed_.emplace_back(-1) : hashed_[number];
}

void IdDirectory::remove(std::span<const EntityId> own) {
  for (const EntityId id : route(own).deliver([&](Index i) { return own[i]; })) {
    entry(id) = -1;
  }
}

void IdDirectory::add(std::span<const EntityId> own) {
  const Router router = route(own);
  const std::vector<EntityId> ids = router.deliver([&](Index i) { return own[i]; });
  comm_.together([&] {
    if (range_ == 0 && hashed_.empty()) {
      hashed_ids_ = IdTable(ids.size());
      hashed_.reserve(ids.size());
    }
    for (const Route& sender : router.incoming()) {
      for (const EntityId id : std::span(ids).subspan(sender.first, sender.count)) {
        if (const int other = std::exchange(entry(id), sender.rank); other >= 0) {
          throw InputError(
              fmt::format("ranks {} and {} both own entity {}; each id needs one owner", other,
                          sender.rank, id));
        }
      }
    }
  });
}

std::vector<int> IdDirectory::owners_of(std::span<const EntityId> ids) const {
  return route(ids).ask(
      std::ssize(ids), -1, [&](Index i) { return ids[i]; },
      [&](EntityId id) {
        if (const Index position = position_of(id); position >= 0) {
          return listed_[position];
        }
        const std::int32_t number = hashed_ids_.find(id);
        return number < 0 ? -1 : hashed_[number];
      });
}

}  // namespace kinplace::detail
