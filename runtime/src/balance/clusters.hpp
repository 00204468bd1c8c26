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
  /// The lead of `previous_rank` in a Boyer-Moore majority vote weighted by work.
  double lead = 0;
  std::int32_t previous_rank = 0;

  void add(const Load& other);
};

/// A request to join a cluster, which is sent to the rank that owns `vertex`.
struct Wish {
  enum class Kind : std::uint8_t {
    with,            ///< Join the cluster of `vertex`, or stay alone if that is full.
    with_or_beside,  ///< Like `with`, but if refused, join others from the same previous rank.
    beside,          ///< Join the other requests that name `vertex`, as siblings do.
  };

  Place vertex{};
  Kind kind = Kind::with;
  Load load{};
};

/// The clusters that one rank owns on one level of coarsening. None grows beyond `cap` of work.
class Clusters {
 public:
  static constexpr std::int32_t none = -1;

  /// `vertices` holds the loads of this rank's vertices, and must outlive this object.
  Clusters(std::span<const Load> vertices, double cap);

  /// Returns the vertex's cluster on this rank, or `none`.
  [[nodiscard]] std::int32_t of(std::int32_t vertex) const { return of_vertex_[vertex]; }
  /// Returns the load of the vertex's cluster, or the vertex's own load if it has no cluster.
  [[nodiscard]] const Load& load_around(std::int32_t vertex) const {
    return of(vertex) == none ? vertices_[vertex] : loads_[of(vertex)];
  }
  [[nodiscard]] bool fits(const Load& a, const Load& b) const { return a.work + b.work <= cap_; }

  /// Gives a vertex of this rank a cluster of its own, unless it has one.
  std::int32_t settle(std::int32_t vertex);
  /// Adds the request's load to a cluster and returns it. Any vertex it names must be on this rank.
  std::int32_t grant(const Wish& wish);
  /// Grants the request of one of this rank's vertices, and records the vertex's cluster.
  void grant_to(std::int32_t vertex, const Wish& wish) { of_vertex_[vertex] = grant(wish); }

  /// Collective. Sends each request to its vertex's rank, and returns the clusters they joined.
  [[nodiscard]] std::vector<Place> exchange(const Communicator& comm,
                                            const std::vector<Wish>& wishes);

  [[nodiscard]] std::vector<Load> take_loads() { return std::move(loads_); }

 private:
  std::int32_t open(const Load& load);

  std::span<const Load> vertices_;
  double cap_;
  std::vector<std::int32_t> of_vertex_;
  std::vector<Load> loads_;
  /// Maps a requested vertex (and previous rank) to the cluster being filled with such requests.
  IdTable sides_;
  std::vector<std::int32_t> cluster_of_side_;
};

}  // namespace kinplace::detail
