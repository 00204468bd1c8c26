#pragma once

#include <exception>
#include <optional>
#include <type_traits>

#include "partition/parts/peers.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// The ranks of a communicator as the Peers of the readers. Use it through among_peers.
class RankPeers final : public Peers {
 public:
  explicit RankPeers(const Communicator& comm) : Peers(comm.rank(), comm.size()), comm_(comm) {}

  void check() const override { agree(nullptr); }
  /// Joins the next collective call of the others with this rank's error, and throws the first.
  [[noreturn]] void fail(const std::exception_ptr& error) const;

  void swap_counts(std::span<std::int64_t> counts) const override;
  void transfer(const void* from, const Firsts& sent, void* to, const Firsts& received,
                std::size_t item_size) const override;

 private:
  void gather_all(void* values, std::size_t size) const override;
  void broadcast(std::span<char> bytes, int root) const override;
  void agree(const std::exception_ptr& own) const;

  const Communicator& comm_;
  mutable bool has_failed_ = false;
};

/// Collective. Returns work(peers). If that throws on any rank, it throws the same on all. The work
/// may communicate in other ways than through the peers only right after peers.check().
template <class Work>
auto among_peers(const Communicator& comm, const Work& work) {
  const RankPeers peers(comm);
  try {
    if constexpr (std::is_void_v<decltype(work(peers))>) {
      work(peers);
      peers.check();
    } else {
      auto result = work(peers);
      peers.check();
      return result;
    }
  } catch (...) {
    peers.fail(std::current_exception());
  }
}

}  // namespace kinplace::detail
