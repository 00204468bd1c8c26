// Forms clusters that may span ranks. A vertex joins a cluster of its own rank at once. Requests to
// other ranks travel in one exchange at the end, and are granted there in order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/id_table.hpp"
#include "planning/level.hpp"

namespace kinplace::detail {

/// Says which cluster each vertex of a level is in. Each cluster is owned by one rank.
struct Clustering {
  /// Collective. Returns for each vertex value(cluster), as evaluated by the cluster's owner.
  template <class Value>
  [[nodiscard]] auto expand(const Communicator& comm, const Value& value) const {
    const auto answers = router.reply([&](Index at) { return value(arrivals[at]); });
    return comm.together([&] {
      std::remove_const_t<decltype(answers)> values(cluster_of.size());
      for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
        if (cluster_of[vertex] != Level::none) {
          values[vertex] = value(cluster_of[vertex]);
        }
      }
      for (std::size_t at = 0; at < answers.size(); ++at) {
        values[leavers[router.order()[at]]] = answers[at];
      }
      return values;
    });
  }

  /// Collective. Returns a vertex for each own cluster.
  [[nodiscard]] Vertices condense(const Communicator& comm, const Vertices& fine) const;

  std::int32_t count = 0;
  /// The cluster of each vertex, or Level::none if another rank owns it.
  std::vector<std::int32_t> cluster_of{};
  std::vector<std::int32_t> leavers{};
  Router router{};  ///< Routes the leavers to their clusters.
  /// The cluster of each vertex that the router brings here.
  std::vector<std::int32_t> arrivals{};
};

/// What a vertex asks for.
struct Wish {
  VertexKey target = 0;
  /// Whether to join the target's cluster, if that has room.
  bool joins = false;
  /// If it is not 0, a vertex that does not join is bundled with others that name the same target
  /// and bundle.
  std::uint64_t bundle = 0;
};

/// The clusters under construction on one rank. Sizes are fractions of the whole hierarchy.
class Clusters {
 public:
  /// Starts with a cluster for each vertex, which has the vertex's number. None grows past `cap`.
  /// With several `grades`, the successive bundles of one target have caps that halve in turn, so
  /// that a family which is too heavy for a node comes in pieces that can fill nodes exactly.
  Clusters(const Communicator& comm, std::vector<float> sizes, float cap, int grades = 1);

  /// Returns the vertex's cluster, or Level::none if it has asked another rank.
  [[nodiscard]] std::int32_t of(std::int32_t vertex) const { return result_.cluster_of[vertex]; }
  [[nodiscard]] bool is_alone(std::int32_t vertex) const { return is_alone_[vertex] != 0; }
  [[nodiscard]] float size(std::int32_t cluster) const { return sizes_[cluster]; }
  [[nodiscard]] bool fits(std::int32_t cluster, float more) const {
    return sizes_[cluster] + more <= cap_;
  }

  /// Makes the wish of a vertex that is alone.
  void ask(std::int32_t vertex, const Wish& wish);

  /// Collective. Grants the wishes between ranks, and numbers the clusters.
  [[nodiscard]] Clustering finish() &&;

 private:
  struct Request {
    std::uint64_t bundle;
    std::int32_t row;  ///< The target's row, complemented if the vertex must not join it.
    float size;
  };

  /// Returns the cluster that the request is added to. If there is none, that is `own`.
  std::int32_t grant(const Request& request, std::int32_t own);

  const Communicator& comm_;
  std::vector<float> sizes_;
  float cap_;
  int grades_;
  std::vector<char> is_alone_;
  Clustering result_;
  /// The request of each leaver, and the rank that it goes to.
  std::vector<Request> requests_;
  std::vector<int> ranks_;
  IdTable bundles_;
  /// The cluster that is being filled for each of `bundles_`, and how many came before it.
  std::vector<std::pair<std::int32_t, int>> open_clusters_;
};

}  // namespace kinplace::detail
