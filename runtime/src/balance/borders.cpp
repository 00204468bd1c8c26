#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "balance/steps.hpp"

namespace kinplace::detail {
namespace {

/// Totals over the entities that one vertex stands for.
struct Content {
  double work = 0;
  double count = 0;
  double rank_sum = 0;
};

/// Returns each rank's load limit. A rank that is already over its limit may keep its load.
std::vector<std::int64_t> limits_of(const PlacedHypergraph& graph, const BorderTask& task) {
  std::vector<std::int64_t> limits(task.speeds.size());
  for (std::size_t vertex = 0; vertex < graph.weights.size(); ++vertex) {
    limits[graph.node_of[vertex]] += graph.weights[vertex];
  }
  const double room = (1 + task.imbalance) / std::reduce(task.speeds.begin(), task.speeds.end());
  for (std::size_t rank = 0; rank < limits.size(); ++rank) {
    const double limit = std::min(room * task.speeds[rank], 1.0) * work_units;
    // Each vertex's weight was rounded, so the limit is lowered by one for each.
    limits[rank] =
        std::max(limits[rank], static_cast<std::int64_t>(limit) - std::ssize(graph.weights));
  }
  return limits;
}

/// Collective. Numbers the distinct places of all ranks from 0, and returns how many there are.
Index number_places(const Communicator& comm, const std::vector<Place>& places,
                    std::vector<std::int32_t>& numbers) {
  IdTable distinct;
  Index own = 0;
  numbers = fetch(comm, places, [&](std::int32_t vertex) {
    const auto [number, is_new] = distinct.insert(vertex);
    own += is_new ? 1 : 0;
    return static_cast<std::int32_t>(number);
  });
  auto firsts = comm.together([&] { return std::vector<Index>(comm.size() + 1); });
  check(MPI_Allgather(&own, 1, MPI_INT64_T, &firsts[1], 1, MPI_INT64_T, comm.get()));
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  for (std::size_t i = 0; i < places.size(); ++i) {
    numbers[i] = static_cast<std::int32_t>(firsts[places[i].rank] + numbers[i]);
  }
  return firsts.back();
}

/// Refines a coarse plan near its cut, in rounds. All calls are collective.
class BorderRefiner {
 public:
  BorderRefiner(const DistributionData& data, const BorderTask& task, Contraction contraction,
                CoarsePlan plan)
      : data_(data),
        comm_(data.comm),
        task_(task),
        maps_(std::move(contraction.maps)),
        depth_(maps_.size()),
        vertex_of_row_(std::move(contraction.cluster_of_row)),
        vertex_ranks_(std::move(plan.ranks)),
        nets_(std::move(plan.nets)),
        plan_{comm_.together([&] { return std::vector<NodeId>(vertex_of_row_.size()); }),
              plan.paid_moves} {
    follow_vertices();
    sum_contents(std::ssize(vertex_ranks_));
  }

  FinePlan run() && {
    constexpr int most_rounds = 3;
    for (int round = 0; round < most_rounds && depth_ > 0; ++round) {
      if (!open_band(choose_band(round == 0 ? 0 : comm_.size()))) {
        break;
      }
      improve();
    }
    return std::move(plan_);
  }

 private:
  void follow_vertices() {
    std::ranges::transform(vertex_of_row_, plan_.ranks.begin(),
                           [&](std::int32_t vertex) { return vertex_ranks_[vertex]; });
  }

  void sum_contents(Index vertex_count) {
    comm_.together([&] { contents_.assign(vertex_count, {}); });
    for (std::size_t row = 0; row < vertex_of_row_.size(); ++row) {
      Content& content = contents_[vertex_of_row_[row]];
      content.work += task_.work[row];
      content.count += 1;
      content.rank_sum += plan_.ranks[row];
    }
    static_assert(sizeof(Content) == 3 * sizeof(double));
    check(MPI_Reduce(comm_.is_root() ? MPI_IN_PLACE : contents_.data(), contents_.data(),
                     static_cast<int>(3 * vertex_count), MPI_DOUBLE, MPI_SUM, 0, comm_.get()));
  }

  [[nodiscard]] PlacedHypergraph graph() const {
    std::vector<std::int64_t> weights(contents_.size());
    std::ranges::transform(contents_, weights.begin(),
                           [](const Content& one) { return std::llround(one.work * work_units); });
    return {std::move(weights), nets_, vertex_ranks_, comm_.size()};
  }

  /// Marks the vertices near the cut, which are to be expanded and refined.
  [[nodiscard]] std::vector<char> choose_band(std::int32_t fixed) const {
    std::vector<char> in_band = comm_.together([&] {
      std::vector<double> counts(contents_.size());
      std::ranges::transform(contents_, counts.begin(), &Content::count);
      return comm_.is_root()
                 ? mark_band(graph(), counts, fixed, static_cast<double>(task_.most_vertices))
                 : std::vector<char>(contents_.size());
    });
    comm_.broadcast_bytes(std::as_writable_bytes(std::span(in_band)));
    return in_band;
  }

  /// Expands the band to a finer level. Returns false if it is empty or too large on all of them.
  bool open_band(const std::vector<char>& in_band) {
    std::vector<Place> places;
    comm_.together([&] {
      for (std::int32_t row = 0; row < std::ssize(vertex_of_row_); ++row) {
        if (in_band[vertex_of_row_[row]] != 0) {
          places.push_back({comm_.rank(), row});
        }
      }
    });
    std::vector<std::int32_t> numbers;
    std::size_t depth = 0;
    Index count = number_places(comm_, places, numbers);
    for (; count > task_.most_vertices && depth + 1 < depth_; ++depth) {
      places = fetch(comm_, places, [&](std::int32_t vertex) { return maps_[depth][vertex]; });
      count = number_places(comm_, places, numbers);
    }
    if (count == 0 || count > task_.most_vertices) {
      return false;
    }
    depth_ = depth;
    auto number = numbers.begin();
    for (std::size_t row = 0; row < vertex_of_row_.size(); ++row) {
      std::int32_t& vertex = vertex_of_row_[row];
      vertex = in_band[vertex] != 0 ? comm_.size() + *number++ : plan_.ranks[row];
    }
    sum_contents(comm_.size() + count);
    nets_ = nets_between(data_, vertex_of_row_, std::ssize(contents_));
    return true;
  }

  void improve() {
    comm_.together([&] {
      vertex_ranks_.resize(contents_.size());
      if (comm_.is_root()) {
        refine_on_root();
      }
    });
    comm_.broadcast_bytes(std::as_writable_bytes(std::span(vertex_ranks_)));
    plan_.paid_moves = comm_.broadcast(plan_.paid_moves);
    follow_vertices();
  }

  void refine_on_root() {
    for (std::int32_t vertex = 0; vertex < std::ssize(contents_); ++vertex) {
      const Content& content = contents_[vertex];
      vertex_ranks_[vertex] =
          vertex < comm_.size() ? vertex : static_cast<NodeId>(content.rank_sum / content.count);
    }
    const PlacedHypergraph before = graph();
    RefinedCut after = refine_cut(before, limits_of(before, task_), depth_);
    double moves = 0;
    for (std::int32_t vertex = 0; vertex < std::ssize(contents_); ++vertex) {
      moves += after.node_of[vertex] != vertex_ranks_[vertex] ? contents_[vertex].count : 0;
    }
    if (static_cast<double>(after.saved) * moves_per_partial > moves) {
      vertex_ranks_ = std::move(after.node_of);
      plan_.paid_moves += static_cast<Index>(moves);
    }
  }

  const DistributionData& data_;
  const Communicator& comm_;
  const BorderTask& task_;
  std::vector<std::vector<Place>> maps_;
  /// How many of `maps_` lead from a row to its vertex in the band.
  std::size_t depth_;
  /// Each entity's vertex. Once a band is expanded, vertex r is rank r's load outside the band.
  std::vector<std::int32_t> vertex_of_row_;
  std::vector<NodeId> vertex_ranks_;
  // The next two are complete only on rank 0.
  std::vector<Content> contents_;
  std::vector<std::int32_t> nets_;
  FinePlan plan_;
};

}  // namespace

FinePlan refine_borders(const DistributionData& data, const BorderTask& task,
                        Contraction contraction, CoarsePlan plan) {
  return BorderRefiner(data, task, std::move(contraction), std::move(plan)).run();
}

}  // namespace kinplace::detail
