#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/id_table.hpp"
#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// The work of some entities, and the rank that most of it is on.
struct Load {
  double work = 0;
  /// How much more of the work is known to be at home than elsewhere (Boyer and Moore's vote).
  double lead = 0;
  std::int32_t previous_rank = 0;

  void add(const Load& other);
};

/// What a vertex asks of another vertex's rank.
struct Wish {
  enum class Kind : std::uint8_t {
    with,            ///< To join that vertex's cluster, or else stay alone.
    with_or_beside,  ///< The same, or else to join others from its own home that find it full.
    beside,          ///< To join all others that wish so, as the children of a parent do.
  };

  Place vertex{};
  Kind kind = Kind::with;
  Load load{};
};

/// The clusters of one level that one rank keeps. None grows beyond the cap.
class Clusters {
 public:
  static constexpr std::int32_t none = -1;

  /// `vertices` are this rank's, and must outlive this.
  Clusters(std::span<const Load> vertices, double cap);

  /// The vertex's cluster on this rank, or none.
  [[nodiscard]] std::int32_t of(std::int32_t vertex) const { return of_vertex_[vertex]; }
  /// That cluster's load, or the vertex's own.
  [[nodiscard]] const Load& load_around(std::int32_t vertex) const {
    return of(vertex) == none ? vertices_[vertex] : loads_[of(vertex)];
  }
  [[nodiscard]] bool fits(const Load& a, const Load& b) const { return a.work + b.work <= cap_; }

  /// Gives a vertex of this rank a cluster of its own, unless it has one.
  std::int32_t settle(std::int32_t vertex);
  /// Returns the cluster that takes the wish's load. Its vertex is on this rank, or is nowhere.
  std::int32_t grant(const Wish& wish);
  /// The same for the wish of a vertex of this rank.
  void grant_to(std::int32_t vertex, const Wish& wish) { of_vertex_[vertex] = grant(wish); }

  /// Collective. Sends wishes to their vertices' ranks, and returns the clusters that took them.
  [[nodiscard]] std::vector<Place> exchange(const Communicator& comm,
                                            const std::vector<Wish>& wishes);

  [[nodiscard]] std::vector<Load> take_loads() { return std::move(loads_); }

 private:
  std::int32_t open(const Load& load);

  std::span<const Load> vertices_;
  double cap_;
  std::vector<std::int32_t> of_vertex_;
  std::vector<Load> loads_;
  /// For a vertex and perhaps a home, the cluster beside it that is being filled.
  IdTable sides_;
  std::vector<std::int32_t> cluster_of_side_;
};

}  // namespace kinplace::detail
