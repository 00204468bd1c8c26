// One localised Fiduccia-Mattheyses search that changes nothing. It keeps its moves, and the gains
// and pin counts that they alter, in a private overlay, so many can run on one placement at a time.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "planner/core/move_queue.hpp"
#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// The price of overload at which no move may add any.
inline constexpr double forbidden = std::numeric_limits<double>::infinity();

/// What a search has found.
struct Findings {
  /// All the moves that it tried, in order.
  std::vector<Move> moves;
  /// The length of the best prefix of the moves.
  std::size_t kept = 0;
  std::int64_t work = 0;
};

/// What the searches of a batch share. No search moves a vertex that is locked.
struct SearchTerms {
  const Bitmap& locked;
  /// What a unit of overload costs.
  double price;
  /// A search ends after this many moves without a gain.
  int patience;
  /// A search also ends after this much work.
  std::int64_t most_work;
  /// The number of the batch. When it changes, a search reads the loads again.
  std::int64_t batch;
};

class Trial {
 public:
  explicit Trial(Gains& gains);

  /// Makes the best moves around the seeds, for as long as they may lead to a gain.
  void search(std::span<const Vertex> seeds, const SearchTerms& terms, Findings& findings);

 private:
  /// A copy of a vertex's row. Its links are in `links_`.
  struct Copy {
    Vertex vertex;
    NodeId node;
    Weight base;
    std::int32_t first;
    std::int32_t size;
    std::int32_t capacity;
    /// No link is worth more than this. It is NaN until the vertex is first queued.
    double best_link;
    bool is_fixed;
    bool is_follower;
  };

  /// A net's share as the moves have left it. Those of one net are chained.
  struct ChangedShare {
    Placement::Share share;
    Net net;
    std::int32_t next;
  };

  std::int32_t copy_of(Vertex vertex);
  void change(std::int32_t copy, NodeId node, Weight amount);
  /// Returns the link's affinity less the price of moving there, or -infinity if that is below
  /// `least` or the move is not allowed.
  [[nodiscard]] double worth(const Copy& copy, const Gains::Link& link, double least) const;
  /// Returns what moving gains before any link is counted.
  [[nodiscard]] double worth_of_leaving(const Copy& copy) const;
  Gains::Link choose(Copy& copy);
  void follow(std::int32_t copy);
  void enqueue_followers();
  std::optional<double> step(Findings& findings);
  void move_ends(Vertex vertex, NodeId from, NodeId to);
  Weight move_pin(Net net, Vertex vertex, NodeId from, NodeId to);
  Placement::Share change_share(Net net, NodeId node, Vertex pin, std::int32_t amount);
  void undo(const Findings& findings);

  Gains& gains_;
  Gains::Reader& reader_;
  const Placement& placement_;
  const Hypergraph& graph_;
  const SearchTerms* terms_ = nullptr;
  std::int64_t batch_ = -1;
  Loads loads_;
  std::vector<std::int32_t> copy_index_;   ///< For each vertex, its copy or `unlabelled`.
  std::vector<std::int32_t> share_index_;  ///< For each net, its first change or `unlabelled`.
  std::vector<Copy> copies_;
  Buffer<Gains::Link> links_;
  std::vector<ChangedShare> shares_;
  std::vector<std::int32_t> followers_;
  MoveQueue<double> queue_;  ///< It holds the numbers of copies.
  std::int64_t work_ = 0;
};

}  // namespace kinplace::detail
