#include "balance/clusters.hpp"

#include <cmath>

namespace kinplace::detail {

void Load::add(const Load& other) {
  work += other.work;
  const double balance =
      other.previous_rank == previous_rank ? lead + other.lead : lead - other.lead;
  previous_rank = balance < 0 ? other.previous_rank : previous_rank;
  lead = std::abs(balance);
}

Clusters::Clusters(std::span<const Load> vertices, double cap)
    : vertices_(vertices), cap_(cap), of_vertex_(vertices.size(), none) {}

std::int32_t Clusters::open(const Load& load) {
  loads_.push_back(load);
  return static_cast<std::int32_t>(loads_.size()) - 1;
}

std::int32_t Clusters::settle(std::int32_t vertex) {
  return of(vertex) == none ? of_vertex_[vertex] = open(vertices_[vertex]) : of(vertex);
}

std::int32_t Clusters::grant(const Wish& wish) {
  const std::int32_t vertex = wish.vertex.exists() ? wish.vertex.row : none;
  if (wish.kind != Wish::Kind::beside && vertex != none && fits(load_around(vertex), wish.load)) {
    const std::int32_t cluster = settle(vertex);
    loads_[cluster].add(wish.load);
    return cluster;
  }
  if (wish.kind == Wish::Kind::with) {
    return open(wish.load);
  }
  const std::int64_t previous_rank =
      wish.kind == Wish::Kind::beside ? 0 : wish.load.previous_rank + 1;
  const auto [side, is_new] = sides_.insert(previous_rank << 32 | (vertex + 1));
  if (is_new) {
    return cluster_of_side_.emplace_back(open(wish.load));
  }
  std::int32_t& cluster = cluster_of_side_[side];
  if (fits(loads_[cluster], wish.load)) {
    loads_[cluster].add(wish.load);
    return cluster;
  }
  const std::int32_t opened = open(wish.load);
  cluster = wish.load.work < loads_[cluster].work ? opened : cluster;  // the one with more room
  return opened;
}

std::vector<Place> Clusters::exchange(const Communicator& comm, const std::vector<Wish>& wishes) {
  const Router router(comm, std::ssize(wishes), [&](Index i) {
    return wishes[i].vertex.exists() ? wishes[i].vertex.rank : comm.rank();
  });
  const std::vector<Wish> arrived = router.deliver([&](Index i) { return wishes[i]; });
  const std::vector<Place> granted =
      router.reply([&](Index i) { return Place{comm.rank(), grant(arrived[i])}; });
  return comm.together([&] {
    std::vector<Place> places(wishes.size());
    for (std::size_t i = 0; i < granted.size(); ++i) {
      places[router.order()[i]] = granted[i];
    }
    return places;
  });
}

}  // namespace kinplace::detail
