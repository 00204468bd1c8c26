#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "planner/core/move_queue.hpp"
#include "planner/core/random.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Many small FM searches, each spreading from a few vertices, and each keeping the best prefix of
/// its moves (Sanders and Schulz). Searches may overload nodes at a price, which lets heavy
/// vertices and full nodes take part (Maas, Gottesbüren and Seemaier).
class LocalSearch {
 public:
  /// No move adds overload.
  static constexpr double forbidden = std::numeric_limits<double>::infinity();

  explicit LocalSearch(Gains& gains);

  /// Lowers cost + `price` * overload, starting from each of `seeds`. Returns the seeds for another
  /// round: the vertices around the moves that were kept.
  std::vector<Vertex> round(std::vector<Vertex> seeds, double price, Random& random);

 private:
  struct Move {
    NodeId to;
    double value;
  };

  struct Step {
    Vertex vertex;
    NodeId from;
    std::size_t reached;  ///< The length of `reached_` after this step.
  };

  [[nodiscard]] std::optional<Move> best_move(Vertex vertex);
  void enqueue(Vertex vertex);
  void search();
  bool step();
  void keep(std::size_t steps);

  Gains& gains_;
  const Placement& placement_;
  double price_ = forbidden;
  MoveQueue<double> queue_;
  std::vector<std::uint8_t> locked_;
  std::vector<Step> steps_;
  std::vector<Vertex> reached_;
  std::vector<Vertex> next_seeds_;
};

}  // namespace kinplace::detail
