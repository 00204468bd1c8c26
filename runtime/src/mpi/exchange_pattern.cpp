#include "mpi/exchange_pattern.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

ExchangePattern::ExchangePattern(const Communicator& comm, std::span<const Place> places,
                                 int left_out) {
  std::vector<Place> distinct;
  comm.together([&] {
    require_rank_count(std::ssize(places), "links");
    std::vector<std::pair<std::int64_t, std::int32_t>> sorted;
    for (std::int32_t i = 0; i < std::ssize(places); ++i) {
      if (places[i].exists() && places[i].rank != left_out) {
        sorted.emplace_back(places[i].key(), i);
      }
    }
    std::ranges::stable_sort(sorted, {}, [](const auto& each) { return each.first; });
    slots.assign(places.size(), -1);
    for (const auto& [key, i] : sorted) {
      if (distinct.empty() || distinct.back().key() != key) {
        distinct.push_back(places[i]);
      }
      slots[i] = static_cast<std::int32_t>(distinct.size()) - 1;
    }
  });
  router = Router(comm, std::ssize(distinct), [&](Index slot) { return distinct[slot].rank; });
  rows = router.deliver([&](Index slot) { return distinct[slot].row; });
}

}  // namespace kinplace::detail
