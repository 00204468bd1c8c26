#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "mpi/router.hpp"
#include "partition/scramble.hpp"

namespace kinplace::detail {

/// Names a vertex on any rank by that rank and its row there.
using VertexKey = std::int64_t;

[[nodiscard]] constexpr VertexKey key_of(int rank, Index row) {
  return std::int64_t{rank} << 32 | row;
}
[[nodiscard]] constexpr int rank_of(VertexKey key) {
  return static_cast<int>(key >> 32);
}
[[nodiscard]] constexpr std::int32_t row_in(VertexKey key) {
  return static_cast<std::int32_t>(key);
}

/// Numbers the vertices that one rank's nets mention: first its own, and then those of other ranks,
/// which are its ghosts. It carries values between the ghosts and their owners. A vertex may have
/// several ghosts on one rank: a small cache finds most repeats, at far less cost than a table of
/// all.
class Ghosts {
 public:
  Ghosts(const Communicator& comm, std::int32_t own_count) : comm_(&comm), own_(own_count) {}

  /// Returns a number for the vertex, which may be that of a new ghost. Call it before connect().
  std::int32_t number(VertexKey key) {
    if (rank_of(key) == comm_->rank()) {
      return row_in(key);
    }
    recent_.resize(cache_size, {-1, 0});
    auto& [known, ghost] = recent_[(row_in(key) + scramble(rank_of(key))) % cache_size];
    if (known != key) {
      known = key;
      ghost = static_cast<std::uint32_t>(keys_.size());
      keys_.push_back(key);
    }
    return static_cast<std::int32_t>(own_ + ghost);
  }

  /// Collective. Tells the owners about their ghosts.
  void connect() {
    comm_->together([&] {
      recent_ = decltype(recent_)();
      keys_.shrink_to_fit();
      require_rank_count(own_ + std::ssize(keys_), "entities and their neighbours");
    });
    router_ = Router(*comm_, std::ssize(keys_), [&](Index at) { return rank_of(keys_[at]); });
    rows_ = router_.deliver([&](Index at) { return row_in(keys_[at]); });
  }

  [[nodiscard]] std::int32_t own_count() const { return own_; }
  /// Returns the number of own vertices and ghosts.
  [[nodiscard]] std::int32_t count() const { return own_ + static_cast<int>(keys_.size()); }
  [[nodiscard]] VertexKey key(std::int32_t vertex) const {
    return vertex < own_ ? key_of(comm_->rank(), vertex) : keys_[vertex - own_];
  }

  /// Collective. Gives each ghost the value that its owner has.
  template <class T>
  void spread(std::vector<T>& values) const {
    const std::vector<T> answers = router_.reply([&](Index at) { return values[rows_[at]]; });
    comm_->together([&] {
      values.reserve(count());
      values.resize(count());
    });
    for (std::size_t at = 0; at < answers.size(); ++at) {
      values[own_ + router_.order()[at]] = answers[at];
    }
  }

  /// Collective. Merges the value of each ghost into its owner's.
  template <class T, class Merge>
  void collect(std::vector<T>& values, const Merge& merge) const {
    const std::vector<T> arrivals = router_.deliver([&](Index at) { return values[own_ + at]; });
    for (std::size_t at = 0; at < arrivals.size(); ++at) {
      values[rows_[at]] = merge(values[rows_[at]], arrivals[at]);
    }
  }

 private:
  static constexpr std::size_t cache_size = 1 << 14;

  const Communicator* comm_;
  std::int32_t own_;
  /// Some keys, each with its position in `keys_`.
  std::vector<std::pair<VertexKey, std::uint32_t>> recent_;
  std::vector<VertexKey> keys_;
  Router router_;
  /// The own vertex that each of the other ranks' ghosts stands for.
  std::vector<std::int32_t> rows_;
};

}  // namespace kinplace::detail
