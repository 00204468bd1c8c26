#include <algorithm>
#include <limits>
#include <utility>

#include "partition/interruption.hpp"
#include "planner/constraints/constraint_problem.hpp"

namespace kinplace::detail {
namespace {

class ConflictSearch {
 public:
  ConflictSearch(const ConstraintProblem& problem, const Assignment& node_of, Random& random)
      : problem_(problem),
        rules_(problem.rules),
        random_(random),
        tracker_(rules_, problem.goal),
        loads_(problem.loads()),
        nodes_(problem.vertices.size()) {
    const auto share = [&](Weight amount) { return static_cast<double>(amount) / size(); };
    for (std::int32_t at = 0; at < size(); ++at) {
      const Vertex vertex = problem.vertices[at];
      const bool may_stay = node_of[vertex] != unlabelled && rules_.allows(vertex, node_of[vertex]);
      nodes_[at] = may_stay ? node_of[vertex] : any_node(vertex);
      count(at, 1);
      mean_memory_ += share(problem.memory(vertex));
      mean_weight_ += share(problem.weight(vertex));
      mean_previous_load_ += share(rules_.moved(vertex, unlabelled));
    }
  }

  std::vector<Vertex> run(Assignment& node_of, std::int64_t steps) {
    std::vector<std::int32_t> breaking = find_breaking();
    for (; !breaking.empty() && steps > 0; breaking = find_breaking()) {
      steps -= size() / 4;
      random_.shuffle(breaking);
      for (auto at = breaking.begin(); at != breaking.end() && steps > 0; ++at) {
        stop_if_interrupted();
        if (is_breaking(*at)) {
          step(*at);
          steps -= std::int64_t{4} * tries;
        }
      }
    }
    for (std::int32_t at = 0; at < size() && breaking.empty(); ++at) {
      node_of[problem_.vertices[at]] = nodes_[at];
    }
    for (std::int32_t& at : breaking) {
      at = problem_.vertices[at];
    }
    return breaking;
  }

 private:
  static constexpr int tries = 16;

  /// A vertex goes to a node, and `partner`, if there is one, takes its place.
  struct Change {
    NodeId to = unlabelled;
    std::int32_t partner = unlabelled;
  };

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(nodes_.size()); }

  NodeId any_node(Vertex vertex) {
    const auto domain = rules_.domains.nodes(rules_.domain(vertex));
    return domain.empty() ? random_.below(problem_.goal.node_count())
                          : domain[random_.below(std::ssize(domain))];
  }

  void count(std::int32_t at, int sign) {
    const Vertex vertex = problem_.vertices[at];
    sign > 0 ? tracker_.add(vertex, nodes_[at]) : tracker_.remove(vertex, nodes_[at]);
    if (problem_.weight(vertex) > 0) {
      loads_.use(nodes_[at], sign * problem_.weight(vertex));
    }
  }

  /// Makes the change, and returns the change that undoes it.
  Change apply(std::int32_t at, const Change& change) {
    const Change back{nodes_[at], change.partner};
    for (const auto& [mover, to] : {std::pair(at, change.to), std::pair(change.partner, back.to)}) {
      if (mover != unlabelled) {
        count(mover, -1);
        nodes_[mover] = to;
        count(mover, 1);
      }
    }
    return back;
  }

  [[nodiscard]] Weight excess_moved() const {
    return std::max<Weight>(tracker_.moved() - problem_.goal.most_moved, 0);
  }

  /// Estimates how many vertices would have to move for all rules to hold.
  [[nodiscard]] double penalty() const {
    const auto vertices = [](Weight excess, double mean) {
      return excess == 0 ? 0 : static_cast<double>(excess) / mean;
    };
    return static_cast<double>(tracker_.misplaced()) +
           vertices(tracker_.memory().excess(), mean_memory_) +
           vertices(loads_.excess(), mean_weight_) + vertices(excess_moved(), mean_previous_load_);
  }

  [[nodiscard]] bool is_breaking(std::int32_t at) const {
    const Vertex vertex = problem_.vertices[at];
    const NodeId node = nodes_[at];
    return (problem_.memory(vertex) > 0 && tracker_.memory().room(node) < 0) ||
           (problem_.weight(vertex) > 0 && loads_.room(node) < 0) ||
           (excess_moved() > 0 && rules_.moved(vertex, node) > 0) ||
           tracker_.is_misplaced(vertex, node);
  }

  [[nodiscard]] std::vector<std::int32_t> find_breaking() const {
    std::vector<std::int32_t> breaking;
    for (std::int32_t at = 0; at < size(); ++at) {
      if (is_breaking(at)) {
        breaking.push_back(at);
      }
    }
    return breaking;
  }

  /// Draws a move or a swap within the domains. Its target is `unlabelled` if the draw fails.
  Change draw_change(std::int32_t at, int turn) {
    const Vertex vertex = problem_.vertices[at];
    if (turn % 2 == 0) {
      const NodeId previous_node = turn == 0 ? rules_.previous_node(vertex) : unlabelled;
      return {previous_node != unlabelled && rules_.allows(vertex, previous_node)
                  ? previous_node
                  : any_node(vertex)};
    }
    const std::int32_t partner = random_.below(size());
    const bool fits = rules_.allows(vertex, nodes_[partner]) &&
                      rules_.allows(problem_.vertices[partner], nodes_[at]);
    return fits ? Change{nodes_[partner], partner} : Change{};
  }

  /// Makes the best of a few random changes. One that raises the penalty is made only rarely.
  void step(std::int32_t at) {
    constexpr int losses_refused = 200;
    const double before = penalty();
    double lowest = std::numeric_limits<double>::infinity();
    Change best;
    for (int turn = 0; turn < tries; ++turn) {
      const Change change = draw_change(at, turn);
      if (change.to != unlabelled && change.to != nodes_[at]) {
        const Change back = apply(at, change);
        if (penalty() < lowest) {
          lowest = penalty();
          best = change;
        }
        apply(at, back);
      }
    }
    if (best.to != unlabelled && (lowest <= before || random_.below(losses_refused) == 0)) {
      apply(at, best);
    }
  }

  const ConstraintProblem& problem_;
  const Rules& rules_;
  Random& random_;
  RuleTracker tracker_;
  Budget loads_;
  std::vector<NodeId> nodes_;  ///< The node of each of `problem_.vertices`, in their order.
  double mean_memory_ = 0;
  double mean_weight_ = 0;
  double mean_previous_load_ = 0;
};

}  // namespace

std::vector<Vertex> lower_conflicts(const ConstraintProblem& problem, Assignment& node_of,
                                    std::int64_t steps, Random& random) {
  return ConflictSearch(problem, node_of, random).run(node_of, steps);
}

}  // namespace kinplace::detail
