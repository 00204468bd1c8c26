#include "planner/moves/local_search.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

namespace {

constexpr int seeds_per_search = 8;
/// A search ends after this many moves without a gain.
constexpr std::size_t fruitless_steps = 16;
constexpr std::int64_t work_per_pin = 60;
constexpr std::int64_t least_search_work = 10'000;

}  // namespace

LocalSearch::LocalSearch(Gains& gains)
    : gains_(gains), placement_(gains.placement()), queue_(placement_.graph().vertex_count()) {}

std::vector<Vertex> LocalSearch::round(std::vector<Vertex> seeds, double price, Random& random) {
  const std::int64_t last_work =
      gains_.work() + work_per_pin * placement_.graph().pin_count() + least_search_work;
  price_ = price;
  locked_.assign(placement_.graph().vertex_count(), 0);
  random.shuffle(seeds);
  for (auto seed = seeds.begin(); seed != seeds.end() && gains_.work() < last_work;) {
    for (int taken = 0; seed != seeds.end() && taken < seeds_per_search; ++seed) {
      if (locked_[*seed] == 0) {
        enqueue(*seed);
        ++taken;
      }
    }
    search();
  }
  std::ranges::sort(next_seeds_);
  next_seeds_.erase(std::unique(next_seeds_.begin(), next_seeds_.end()), next_seeds_.end());
  return std::exchange(next_seeds_, {});
}

std::optional<LocalSearch::Move> LocalSearch::best_move(Vertex vertex) {
  const Weight weight = placement_.graph().weight(vertex);
  const Gains::Row row = gains_.row(vertex);
  std::optional<Move> best;
  for (const Gains::Link& link : row.links) {
    const Weight room = placement_.room(link.node);
    auto value =
        static_cast<double>(row.base + link.weight) - placement_.migration_cost(vertex, link.node);
    if (room < weight && weight > 0) {
      if (price_ == forbidden) {
        continue;
      }
      value -= price_ * static_cast<double>(weight - std::max<Weight>(room, 0));
    }
    if ((!best || std::pair(value, room) > std::pair(best->value, placement_.room(best->to))) &&
        placement_.permits(vertex, link.node)) {
      best = {link.node, value};
    }
  }
  const Weight excess = -placement_.room(placement_.node_of(vertex));
  if (best && excess > 0 && price_ != forbidden) {
    best->value += price_ * static_cast<double>(std::min(excess, weight));
  }
  return best;
}

void LocalSearch::enqueue(Vertex vertex) {
  const Rules* rules = placement_.graph().rules();
  if (locked_[vertex] == 0 && (rules == nullptr || !rules->is_pinned(vertex))) {
    if (const auto move = best_move(vertex)) {
      queue_.set(vertex, move->value);
    }
  }
}

void LocalSearch::search() {
  const double price = price_ == forbidden ? 0 : price_;
  Weight best_cost = placement_.cost();
  Weight best_overload = placement_.overload();
  Weight best_moved = placement_.moved();
  const double move_price = placement_.goal().move_price;
  std::size_t best_length = 0;
  std::size_t improved_length = 0;
  while (steps_.size() < improved_length + fruitless_steps && step()) {
    const double loss = static_cast<double>(placement_.cost() - best_cost) +
                        price * static_cast<double>(placement_.overload() - best_overload) +
                        move_price * static_cast<double>(placement_.moved() - best_moved);
    if (loss <= 0) {
      best_cost = placement_.cost();
      best_overload = placement_.overload();
      best_moved = placement_.moved();
      best_length = steps_.size();
      improved_length = loss < 0 ? best_length : improved_length;
    }
  }
  if (improved_length > 0) {
    next_seeds_.insert(
        next_seeds_.end(), reached_.begin(),
        reached_.begin() + static_cast<std::ptrdiff_t>(steps_[best_length - 1].reached));
  }
  keep(best_length);
}

/// Makes the best move in the queue. Keys are raised at once but lowered only here.
bool LocalSearch::step() {
  while (!queue_.empty()) {
    const Vertex vertex = queue_.top();
    const auto move = placement_.may_leave(vertex) ? best_move(vertex) : std::nullopt;
    if (move && move->value < queue_.top_key()) {
      queue_.set(vertex, move->value);
      continue;
    }
    queue_.pop();
    if (!move) {
      continue;
    }
    const NodeId from = placement_.node_of(vertex);
    locked_[vertex] = 1;
    reached_.push_back(vertex);
    for (const Vertex follower : gains_.move_and_list(vertex, move->to)) {
      enqueue(follower);
      reached_.push_back(follower);
    }
    steps_.push_back({vertex, from, reached_.size()});
    return true;
  }
  return false;
}

void LocalSearch::keep(std::size_t steps) {
  for (; steps_.size() > steps; steps_.pop_back()) {
    gains_.move(steps_.back().vertex, steps_.back().from);
  }
  steps_.clear();
  reached_.clear();
  queue_.clear();
}

}  // namespace kinplace::detail
