#include "partition/parts/peers.hpp"

namespace kinplace::detail {

Firsts even_firsts(std::int64_t count, int ranks) {
  Firsts firsts;
  for (int rank = 0; rank <= ranks; ++rank) {
    firsts.push_back(count / ranks * rank + count % ranks * rank / ranks);
  }
  return firsts;
}

const Peers& Peers::alone() {
  static const Peers one;
  return one;
}

Firsts Peers::firsts(std::int64_t count) const {
  Firsts firsts = all(count);
  firsts.push_back(0);
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), std::int64_t{0});
  return firsts;
}

Parcel Peers::first(Parcel own) const {
  const std::vector<std::size_t> sizes = all(own.bytes.size());
  const auto found = std::ranges::find_if(sizes, [](std::size_t size) { return size > 0; });
  if (found != sizes.end()) {
    own.bytes.resize(*found);
    broadcast(own.bytes, static_cast<int>(found - sizes.begin()));
  }
  return own;
}

double largest_of(const Peers& peers, std::span<const double> terms) {
  return std::ranges::max(peers.all(terms.empty() ? 0 : std::ranges::max(terms)));
}

}  // namespace kinplace::detail
