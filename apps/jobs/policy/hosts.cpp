#include "jobs/policy/hosts.hpp"

#include <algorithm>

namespace kinplace::app {
namespace {

/// Returns up to `count` positions that are not taken, searching in a circle from `first`.
std::vector<int> free_positions(const std::vector<bool>& is_taken, int count, int first) {
  const int size = static_cast<int>(is_taken.size());
  std::vector<int> positions;
  for (int step = 0; step < size && std::ssize(positions) < count; ++step) {
    if (const int at = (first + step) % size; !is_taken[at]) {
      positions.push_back(at);
    }
  }
  return positions;
}

void mark_positions(std::vector<bool>& is_taken, const std::vector<int>& positions, bool value) {
  for (const int at : positions) {
    is_taken[at] = value;
  }
}

}  // namespace

HostState::HostState(const Cluster::Host& host, int slots)
    : host_(host),
      parts_per_core_((slots - 1) / host.size.cpus + 1),
      total_{std::int64_t{host.size.cpus} * parts_per_core_, host.size.memory, host.size.gpus,
             slots},
      free_(total_),
      is_core_taken_(host.size.cpus),
      is_gpu_taken_(host.size.gpus) {}

Amounts HostState::amounts_of(const Resources& demand) const {
  return {demand.cpus > 0 ? std::int64_t{demand.cpus} * parts_per_core_ : host_.share,
          demand.memory, demand.gpus, 1};
}

double HostState::dominant_share(const Resources& demand) const {
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
  };
  const Amounts held = amounts_of(demand);
  return std::max({share(held.core_parts, total_.core_parts), share(held.memory, total_.memory),
                   share(held.gpus, total_.gpus), share(1, total_.slots)});
}

bool HostState::admits(const Resources& demand, double end) const {
  const Amounts wanted = amounts_of(demand);
  return wanted.fits_in(free_) && std::ranges::all_of(reservations, [&](const Reservation& kept) {
           return end <= kept.time || wanted.fits_in(kept.spare);
         });
}

Grant HostState::take(const Resources& demand, double end, int slot) {
  const Amounts held = amounts_of(demand);
  free_.add(held, -1);
  by_end_[end].add(held);
  for (Reservation& kept : reservations) {
    kept.spare.add(held, end > kept.time ? -1 : 0);
  }
  const bool is_shared = demand.cpus == 0 && parts_per_core_ > 1;
  const int cores = is_shared ? size().cpus : demand.cpus > 0 ? demand.cpus : host_.share;
  Grant grant{free_positions(is_core_taken_, cores, slot * host_.share),
              free_positions(is_gpu_taken_, demand.gpus, 0), is_shared};
  mark_positions(is_core_taken_, grant.cores, !is_shared);
  mark_positions(is_gpu_taken_, grant.gpus, true);
  return grant;
}

void HostState::give_back(const Resources& demand, double end, const Grant& grant) {
  const Amounts held = amounts_of(demand);
  free_.add(held);
  const auto ending = by_end_.find(end);
  ending->second.add(held, -1);
  if (ending->second.slots == 0) {
    by_end_.erase(ending);
  }
  if (!grant.is_shared) {
    mark_positions(is_core_taken_, grant.cores, false);
  }
  mark_positions(is_gpu_taken_, grant.gpus, false);
}

HostState::Reservation HostState::earliest_room(const Resources& demand, double now) const {
  const Amounts wanted = amounts_of(demand);
  Reservation room{now, free_};
  for (const auto& [end, held] : by_end_) {
    if (wanted.fits_in(room.spare)) {
      break;
    }
    room.time = std::max(now, end);
    room.spare.add(held);
  }
  room.spare.add(wanted, -1);
  return room;
}

}  // namespace kinplace::app
