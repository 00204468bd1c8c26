#include "planning/clusters.hpp"

#include <numeric>
#include <utility>

namespace kinplace::detail {

Vertices Clustering::condense(const Communicator& comm, const Vertices& fine) const {
  return fine.transform([&](int column) {
    const auto values = fine[column];
    const auto arrived = router.deliver([&](Index at) { return values[leavers[at]]; });
    auto coarse = comm.together([&] { return std::vector<std::int64_t>(count); });
    const auto add = [&](std::span<const std::int32_t> clusters, std::span<const std::int64_t> of) {
      for (std::size_t at = 0; at < clusters.size(); ++at) {
        if (clusters[at] != Level::none) {
          coarse[clusters[at]] = of[at] + (column < Vertices::memory ? 0 : coarse[clusters[at]]);
        }
      }
    };
    add(cluster_of, values);
    add(arrivals, arrived);
    return coarse;
  });
}

Clusters::Clusters(const Communicator& comm, std::vector<float> sizes, float cap, int grades)
    : comm_(comm),
      sizes_(std::move(sizes)),
      cap_(cap),
      grades_(grades),
      is_alone_(sizes_.size(), 1) {
  result_.cluster_of.resize(sizes_.size());
  std::iota(result_.cluster_of.begin(), result_.cluster_of.end(), 0);
}

void Clusters::ask(std::int32_t vertex, const Wish& wish) {
  const std::int32_t row = row_in(wish.target);
  const Request request{wish.bundle, wish.joins ? row : ~row, sizes_[vertex]};
  is_alone_[vertex] = 0;
  if (rank_of(wish.target) == comm_.rank()) {
    result_.cluster_of[vertex] = grant(request, vertex);
    return;
  }
  result_.cluster_of[vertex] = Level::none;
  result_.leavers.push_back(vertex);
  requests_.push_back(request);
  ranks_.push_back(rank_of(wish.target));
}

std::int32_t Clusters::grant(const Request& request, std::int32_t own) {
  const auto takes = [&](std::int32_t cluster, float cap) {
    const bool has_room = cluster != Level::none && sizes_[cluster] + request.size <= cap;
    if (has_room) {
      sizes_[cluster] += request.size;
    }
    return has_room;
  };
  if (request.row >= 0 && takes(of(request.row), cap_)) {
    is_alone_[request.row] = 0;
    return of(request.row);
  }
  if (request.bundle == 0) {
    return own;
  }
  const std::int32_t row = request.row < 0 ? ~request.row : request.row;
  const auto [bundle, is_new] =
      bundles_.insert(static_cast<std::int64_t>(scramble(request.bundle) + row));
  if (is_new) {
    open_clusters_.emplace_back(own, 0);
    return own;
  }
  auto& [open, earlier] = open_clusters_[bundle];
  if (takes(open, cap_ / static_cast<float>(1 << earlier % grades_))) {
    return open;
  }
  if (grades_ > 1 || request.size < sizes_[open]) {  // else the emptier cluster stays open
    open = own;
    ++earlier;
  }
  return own;
}

Clustering Clusters::finish() && {
  result_.router = Router(comm_, std::ssize(ranks_), [&](Index at) { return ranks_[at]; });
  const auto arrived = result_.router.deliver([&](Index at) { return requests_[at]; });
  comm_.together([&] {
    result_.arrivals.reserve(arrived.size());
    for (const Request& request : arrived) {
      const auto fresh = static_cast<std::int32_t>(sizes_.size());
      if (result_.arrivals.emplace_back(grant(request, fresh)) == fresh) {
        sizes_.push_back(request.size);
      }
    }
    std::vector<std::int32_t> numbers(sizes_.size(), Level::none);
    for (auto* clusters : {&result_.cluster_of, &result_.arrivals}) {
      for (std::int32_t& cluster : *clusters) {
        if (cluster != Level::none) {
          std::int32_t& number = numbers[cluster];
          cluster = number = number == Level::none ? result_.count++ : number;
        }
      }
    }
  });
  return std::move(result_);
}

}  // namespace kinplace::detail
