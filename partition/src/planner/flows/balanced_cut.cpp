#include "planner/flows/balanced_cut.hpp"

#include <algorithm>
#include <numeric>

namespace kinplace::detail {
namespace {

constexpr Point undecided = -1;

class FlowCutter {
 public:
  explicit FlowCutter(const CutProblem& problem)
      : problem_(problem),
        network_(problem.points, problem.pipes),
        end_(static_cast<Point>(problem.weights.size())),
        total_(std::reduce(problem.weights.begin(), problem.weights.end())),
        tied_(end_, false) {}

  std::optional<std::vector<Point>> run(std::int64_t& work) {
    constexpr int most_rounds = 32;
    Weight flow = 0;
    for (int round = 0; round < most_rounds; ++round) {
      work += std::ssize(problem_.pipes);
      flow += network_.augment();
      if (flow >= problem_.known_cut) {
        break;
      }
      if (const Point side = place_undecided(); side != undecided) {
        side_of_.resize(end_);
        std::ranges::replace(side_of_, undecided, 1 - side);
        return side_of_;
      }
      if (!pierce(excess(source) > 0 ? sink : source)) {
        break;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Weight excess(Point side) const { return loads_[side] - problem_.limits[side]; }

  [[nodiscard]] bool is_balanced(Point side) const {
    return excess(side) <= 0 && total_ - loads_[side] <= problem_.limits[1 - side];
  }

  /// Returns the movable point at that index, counted from the side's terminal.
  [[nodiscard]] Point nth_from(Point side, Point index) const {
    return side == source ? first_movable + index : end_ - 1 - index;
  }

  /// Puts the point on a side, with all that must follow it for the cut to stay a minimum cut.
  void spread(Point start, Point side) {
    side_of_[start] = side;
    pending_.assign(1, start);
    while (!pending_.empty()) {
      const Point point = pending_.back();
      pending_.pop_back();
      loads_[side] += point < end_ ? problem_.weights[point] : 0;
      network_.for_each_neighbour(point, side, [&](Point next, bool open) {
        if (open && side_of_[next] == undecided) {
          side_of_[next] = side;
          pending_.push_back(next);
        }
      });
    }
  }

  /// Looks among the minimum cuts for one within the limits. Returns the side that defines it, or
  /// `undecided` once a side is too heavy.
  Point place_undecided() {
    side_of_.assign(network_.size(), undecided);
    loads_ = {};
    spread(source, source);
    spread(sink, sink);
    std::array<Point, 2> next{};
    while (excess(source) <= 0 && excess(sink) <= 0) {
      const Point lighter = excess(source) < excess(sink) ? source : sink;
      if (is_balanced(1 - lighter) || is_balanced(lighter)) {
        return is_balanced(1 - lighter) ? 1 - lighter : lighter;
      }
      while (side_of_[nth_from(lighter, next[lighter])] != undecided) {
        ++next[lighter];
      }
      spread(nth_from(lighter, next[lighter]), lighter);
    }
    return undecided;
  }

  [[nodiscard]] bool borders_on(Point point, Point side) const {
    bool borders = false;
    network_.for_each_neighbour(point, side, [&](Point next, bool) {
      borders = borders || (next >= first_movable && side_of_[next] == side);
    });
    return borders;
  }

  void tie(Point point, Point side) {
    network_.tie(point, side);
    tied_[point] = true;
  }

  /// Ties to this side some of its points that the other side has won, preferably along the cut.
  /// Returns whether it took back any weight.
  bool pierce(Point side) {
    const Point own_points = side == source ? problem_.first_of_sink_side - first_movable
                                            : end_ - problem_.first_of_sink_side;
    const Weight wanted = excess(1 - side) / 4 + 1;
    Weight taken = 0;
    for (const bool anywhere : {false, true}) {
      for (Point index = 0; index < own_points && taken < wanted; ++index) {
        const Point point = nth_from(side, index);
        if (!tied_[point] && side_of_[point] == 1 - side && (anywhere || borders_on(point, side))) {
          tie(point, side);
          taken += problem_.weights[point];
        }
      }
    }
    for (Point point = first_movable; point < end_; ++point) {
      if (!tied_[point] && side_of_[point] == side) {
        tie(point, side);
      }
    }
    return taken > 0;
  }

  const CutProblem& problem_;
  FlowNetwork network_;
  Point end_;  ///< The number of points that have weights.
  Weight total_;
  std::vector<bool> tied_;
  std::vector<Point> side_of_;
  std::array<Weight, 2> loads_{};
  std::vector<Point> pending_;
};

}  // namespace

std::optional<std::vector<Point>> find_balanced_cut(const CutProblem& problem, std::int64_t& work) {
  return FlowCutter(problem).run(work);
}

}  // namespace kinplace::detail
