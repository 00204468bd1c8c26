// The readers of CSV, METIS and plan files are written once, for any number of ranks that each read
// a part of the file. A serial read is the case of one rank. The runtime supplies the messages, so
// this library needs no MPI.
//
// Code that uses Peers throws as serial code does. Every collective call first asks whether some
// rank has thrown, and then throws that error on all the others. If several have, the error on the
// earliest line wins, so two steps that may throw need a collective call between them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "partition/parts/parcel.hpp"

namespace kinplace::detail {

/// Where each rank's block of consecutive items starts, followed by the number of all items.
using Firsts = std::vector<std::int64_t>;

/// Divides `count` items into nearly equal blocks.
[[nodiscard]] Firsts even_firsts(std::int64_t count, int ranks);

/// Returns the rank whose block holds `item`. Items past the end belong to the last rank.
[[nodiscard]] inline int block_of(const Firsts& firsts, std::int64_t item) {
  std::size_t at = 0;
  for (std::size_t left = firsts.size() - 1; left > 1; left -= left / 2) {
    at += firsts[at + left / 2] <= item ? left / 2 : 0;  // no branch, as items come in any order
  }
  return static_cast<int>(at);
}

/// The ranks that read a file together. This base class is one rank that reads alone. All calls
/// but the first five are collective.
class Peers {
 public:
  Peers() = default;
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  virtual ~Peers() = default;

  [[nodiscard]] static const Peers& alone();
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] bool is_alone() const { return size_ == 1; }

  /// Throws the error of another rank, if there is one.
  virtual void check() const {}

  /// Returns the value of each rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> all(const T& own) const {
    std::vector<T> values(size_, own);
    gather_all(values.data(), sizeof(T));
    return values;
  }
  [[nodiscard]] std::int64_t sum(std::int64_t own) const { return firsts(own).back(); }
  [[nodiscard]] std::int64_t least(std::int64_t own) const { return std::ranges::min(all(own)); }
  [[nodiscard]] std::int64_t most(std::int64_t own) const { return std::ranges::max(all(own)); }
  [[nodiscard]] bool any(bool own) const { return most(own ? 1 : 0) > 0; }
  /// Returns the blocks of items of which this rank has `count`.
  [[nodiscard]] Firsts firsts(std::int64_t count) const;

  /// Returns the value of the lowest rank that has one. It may be of any type that a Parcel takes.
  template <class T>
  [[nodiscard]] std::optional<T> first(const std::optional<T>& own) const {
    Parcel parcel;
    if (own) {
      parcel.put(*own);
    }
    parcel = first(std::move(parcel));
    return parcel.has_more() ? std::optional(parcel.take<T>()) : std::nullopt;
  }
  /// Returns the parcel of the lowest rank whose parcel is not empty.
  [[nodiscard]] Parcel first(Parcel own) const;

  // Delivery makes these two calls, and only among several ranks.

  /// Sends counts[r] to rank r, and replaces it with the count that rank r sent.
  virtual void swap_counts(std::span<std::int64_t> /*counts*/) const {}
  /// Sends each rank its block of `from`, and receives its block of `to`.
  virtual void transfer(const void* /*from*/, const Firsts& /*sent*/, void* /*to*/,
                        const Firsts& /*received*/, std::size_t /*item_size*/) const {}

 protected:
  Peers(int rank, int size) : rank_(rank), size_(size) {}

  /// Fills in the other ranks' values, of `size` bytes each.
  virtual void gather_all(void* /*values*/, std::size_t /*size*/) const {}
  virtual void broadcast(std::span<char> /*bytes*/, int /*root*/) const {}

 private:
  int rank_ = 0;
  int size_ = 1;
};

/// Collective. Returns the sum of all ranks' terms in units of `unit`. Terms are from 0 to below
/// two units, and `times(i)` says how often term i counts. Each is cut to 62 binary places, so that
/// the result does not depend on their order.
template <class Times>
[[nodiscard]] double sum_of_fractions(const Peers& peers, std::span<const double> terms,
                                      double unit, const Times& times) {
  __extension__ using Sum = __int128;
  Sum own = 0;
  for (std::size_t at = 0; at < terms.size() && unit > 0; ++at) {
    own += Sum{static_cast<std::int64_t>(terms[at] / unit * 0x1p62)} * times(at);
  }
  const std::vector<Sum> sums = peers.all(own);
  return static_cast<double>(std::accumulate(sums.begin(), sums.end(), Sum{0})) * 0x1p-62;
}

/// Collective. Returns the greatest of all ranks' terms, or 0 if there are none.
[[nodiscard]] double largest_of(const Peers& peers, std::span<const double> terms);

}  // namespace kinplace::detail
