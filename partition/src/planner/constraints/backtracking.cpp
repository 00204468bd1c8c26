#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "partition/interruption.hpp"
#include "planner/constraints/constraint_problem.hpp"

namespace kinplace::detail {
namespace {

class Backtracker {
 public:
  Backtracker(const ConstraintProblem& problem, Fit fit, std::int64_t steps)
      : problem_(problem),
        rules_(problem.rules),
        goal_(problem.goal),
        fit_(fit),
        steps_(steps),
        tracker_(rules_, goal_),
        loads_(problem.loads()),
        turns_(problem.vertices.size()) {
    for (const Vertex vertex : problem.vertices) {
      tells_nodes_apart_ =
          tells_nodes_apart_ || rules_.domain(vertex) != anywhere ||
          (goal_.most_moved < weight_ceiling && !rules_.previous_loads[vertex].empty());
      tells_hosts_apart_ = tells_hosts_apart_ || !rules_.apart[vertex].empty();
    }
  }

  Verdict run(Assignment& node_of) {
    std::int64_t depth = 0;
    while (depth >= 0 && depth < std::ssize(turns_)) {
      stop_if_interrupted();
      if (--steps_ < 0) {
        return Verdict::unknown;
      }
      const Vertex vertex = problem_.vertices[depth];
      depth +=
          advance(vertex, turns_[depth], fit_ == Fit::near ? node_of[vertex] : unlabelled) ? 1 : -1;
    }
    for (std::int64_t at = 0; at < depth; ++at) {
      node_of[problem_.vertices[at]] = turns_[at].node;
    }
    return depth < 0 ? Verdict::impossible : Verdict::solved;
  }

 private:
  /// The search state of one vertex. Its other nodes are listed only if the first one fails.
  struct Turn {
    NodeId node = unlabelled;
    bool is_listed = false;
    std::vector<NodeId> untried{};
  };

  /// Moves the vertex to its next node, or leaves it unplaced if there is none.
  bool advance(Vertex vertex, Turn& turn, NodeId first) {
    if (turn.node != unlabelled) {
      count(vertex, turn.node, -1);
    } else if (first != unlabelled && is_open(vertex, first)) {
      count(vertex, turn.node = first, 1);
      return true;
    }
    if (!std::exchange(turn.is_listed, true)) {
      turn.untried = open_nodes(vertex);
      std::erase(turn.untried, first);
    }
    if (turn.untried.empty()) {
      turn = {};
      return false;
    }
    count(vertex, turn.node = turn.untried.back(), 1);
    turn.untried.pop_back();
    return true;
  }

  void count(Vertex vertex, NodeId node, int sign) {
    sign > 0 ? tracker_.add(vertex, node) : tracker_.remove(vertex, node);
    if (problem_.weight(vertex) > 0) {
      loads_.use(node, sign * problem_.weight(vertex));
    }
  }

  [[nodiscard]] bool is_open(Vertex vertex, NodeId node) const {
    return (problem_.weight(vertex) == 0 || problem_.weight(vertex) <= loads_.room(node)) &&
           tracker_.permits(vertex, unlabelled, node);
  }

  /// Returns the nodes that can take the vertex, the most promising last. Of nodes that are
  /// interchangeable for the rest of the search, it keeps one.
  std::vector<NodeId> open_nodes(Vertex vertex) {
    const auto domain = rules_.domains.nodes(rules_.domain(vertex));
    std::vector<NodeId> nodes;
    const auto tried = domain.empty() ? goal_.node_count() : std::ssize(domain);
    for (NodeId at = 0; at < tried; ++at) {
      if (const NodeId node = domain.empty() ? at : domain[at]; is_open(vertex, node)) {
        nodes.push_back(node);
      }
    }
    steps_ -= tried;
    const auto likeness = [&](NodeId node) { return describe(vertex, node); };
    std::ranges::stable_sort(nodes, {}, likeness);
    nodes.erase(std::ranges::unique(nodes, {}, likeness).begin(), nodes.end());
    if (fit_ == Fit::tight) {
      std::ranges::reverse(nodes);
    }
    return nodes;
  }

  /// Orders nodes by their room for the vertex. Those that compare equal are interchangeable.
  [[nodiscard]] std::tuple<Weight, Weight, Weight, NodeId> describe(Vertex vertex,
                                                                    NodeId node) const {
    const Weight memory = goal_.memory.empty() ? 0 : tracker_.memory().room(node);
    const Weight load = problem_.weights.empty() ? 0 : loads_.room(node);
    const Weight moved = goal_.most_moved < weight_ceiling ? rules_.moved(vertex, node) : 0;
    const bool has_budgets = !goal_.memory.empty() || !problem_.weights.empty();
    const NodeId host = tells_hosts_apart_ ? goal_.host(node) : 0;
    const NodeId name = tells_nodes_apart_ && has_budgets ? node : host;
    return problem_.weight(vertex) > 0 ? std::tuple(-moved, load, memory, name)
                                       : std::tuple(-moved, memory, load, name);
  }

  const ConstraintProblem& problem_;
  const Rules& rules_;
  const Goal& goal_;
  Fit fit_;
  std::int64_t steps_;
  RuleTracker tracker_;
  Budget loads_;
  std::vector<Turn> turns_;
  bool tells_nodes_apart_ = false;
  bool tells_hosts_apart_ = false;
};

}  // namespace

Verdict backtrack(const ConstraintProblem& problem, Fit fit, Assignment& node_of,
                  std::int64_t steps) {
  return Backtracker(problem, fit, steps).run(node_of);
}

}  // namespace kinplace::detail
