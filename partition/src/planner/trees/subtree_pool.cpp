#include "planner/trees/subtree_pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kinplace::detail {

SubtreePool::SubtreePool(std::vector<Item> items)
    : items_(std::move(items)), next_(items_.size() + 1) {
  std::ranges::stable_sort(items_, std::greater{}, &Item::weight);
  std::iota(next_.begin(), next_.end(), 0);
}

Weight SubtreePool::heaviest() {
  const std::int32_t slot = next_left(0);
  return slot < std::ssize(items_) ? items_[slot].weight : 0;
}

SubtreePool::Subset SubtreePool::fullest_subset(Weight room) {
  constexpr int most_retreats = 64;
  Subset best;
  Subset trial;
  std::int32_t slot = next_within(0, room);
  for (int retreat = 0; retreat < most_retreats; ++retreat) {
    for (; slot < std::ssize(items_); slot = next_within(slot + 1, room - trial.weight)) {
      trial.slots.push_back(slot);
      trial.weight += items_[slot].weight;
    }
    if (trial.weight > best.weight) {
      best = trial;
    }
    if (best.weight == room || trial.slots.empty()) {
      break;
    }
    const std::int32_t dropped = trial.slots.back();
    trial.slots.pop_back();
    trial.weight -= items_[dropped].weight;
    slot = next_within(dropped + 1, items_[dropped].weight - 1);
  }
  return best;
}

std::vector<Position> SubtreePool::take(const Subset& subset) {
  std::vector<Position> positions;
  positions.reserve(subset.slots.size());
  for (const std::int32_t slot : subset.slots) {
    positions.push_back(items_[slot].position);
    next_[slot] = slot + 1;
  }
  return positions;
}

std::int32_t SubtreePool::next_left(std::int32_t slot) {
  while (next_[slot] != slot) {
    slot = next_[slot] = next_[next_[slot]];
  }
  return slot;
}

std::int32_t SubtreePool::next_within(std::int32_t slot, Weight room) {
  if (slot < std::ssize(items_) && items_[slot].weight > room) {
    const auto too_heavy = [&](const Item& item) { return item.weight > room; };
    slot = static_cast<std::int32_t>(
        std::partition_point(items_.begin() + slot, items_.end(), too_heavy) - items_.begin());
  }
  return next_left(slot);
}

}  // namespace kinplace::detail
