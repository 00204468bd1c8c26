#include "planner/moves/local_search.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

LocalSearch::LocalSearch(Gains& gains, const SearchOptions& options)
    : gains_(gains), placement_(gains.placement()), options_(options) {}

Bitmap LocalSearch::round(const Bitmap& seeds, double price, Random& random) {
  constexpr std::int32_t seeds_per_search = 8;
  constexpr std::int64_t least_work = 20'000;
  const Hypergraph& graph = placement_.graph();
  std::vector<Vertex> pending = seeds.to_list();
  random.shuffle(pending);
  // The searches of a batch cannot see each other, so they must be few enough to seldom meet.
  std::vector<Findings> findings(std::clamp<std::size_t>(pending.size() / 128, 1, 256));
  Bitmap locked(graph.vertex_count());
  Bitmap next_seeds(graph.vertex_count());
  std::vector<Vertex> batch;
  for (std::int64_t work = options_.work_per_pin * graph.pin_count() + least_work;
       !pending.empty() && work > 0;) {
    for (batch.clear(); !pending.empty() && batch.size() < findings.size() * seeds_per_search;
         pending.pop_back()) {
      if (!locked.contains(pending.back())) {
        batch.push_back(pending.back());
      }
    }
    const SearchTerms terms{locked, price, options_.patience,
                            work / (4 * std::ssize(findings)) + least_work, batch_++};
    for_chunks(std::ssize(batch), seeds_per_search, [&](std::int32_t begin, std::int32_t end) {
      std::optional<Trial>& trial = trials_.local();
      (trial ? *trial : trial.emplace(gains_))
          .search(std::span(batch).subspan(begin, end - begin), terms,
                  findings[begin / seeds_per_search]);
    });
    for (const Findings& found :
         std::span(findings).first(count_chunks(std::ssize(batch), seeds_per_search))) {
      const std::int64_t before = gains_.work();
      replay(found, price, next_seeds);
      std::ranges::for_each(found.moves, [&](Move move) { locked.insert(move.vertex); });
      work -= found.work + gains_.work() - before;
    }
  }
  return next_seeds;
}

double LocalSearch::loss(const Quality& since, double price) const {
  return static_cast<double>(placement_.cost() - since.cost) +
         (price == forbidden ? 0 : price) *
             static_cast<double>(placement_.overload() - since.overload) +
         placement_.goal().move_price * static_cast<double>(placement_.moved() - since.moved);
}

void LocalSearch::replay(const Findings& findings, double price, Bitmap& next_seeds) {
  const auto now = [&] {
    return Quality{
        .overload = placement_.overload(), .cost = placement_.cost(), .moved = placement_.moved()};
  };
  Quality best = now();
  bool has_gained = false;
  reached_.clear();
  for (const auto [vertex, to] : std::span(findings.moves).first(findings.kept)) {
    if (placement_.node_of(vertex) == to) {
      continue;
    }
    if (!placement_.may_leave(vertex) || !placement_.permits(vertex, to) ||
        (price == forbidden && !placement_.loads().fits(vertex, to))) {
      break;
    }
    reversals_.push_back({vertex, placement_.node_of(vertex)});
    const std::span<const Vertex> followers = gains_.move(vertex, to);
    reached_.insert(reached_.end(), followers.begin(), followers.end());
    reached_.push_back(vertex);
    if (const double lost = loss(best, price); lost <= 0) {
      best = now();
      has_gained = has_gained || lost < 0;
      reversals_.clear();
    }
  }
  for (; !reversals_.empty(); reversals_.pop_back()) {
    gains_.move(reversals_.back().vertex, reversals_.back().to);
  }
  if (has_gained) {
    std::ranges::for_each(reached_, [&](Vertex vertex) { next_seeds.insert(vertex); });
  }
}

}  // namespace kinplace::detail
