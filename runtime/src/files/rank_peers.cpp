#include "runtime/rank_peers.hpp"

#include <array>

#include "mpi/router.hpp"
#include "partition/text/line_error.hpp"

namespace kinplace::detail {
namespace {

/// Errors are ordered by one integer, which has the line above the rank.
constexpr int rank_bits = 24;
constexpr std::int64_t last_line = (std::int64_t{1} << (62 - rank_bits)) - 1;

using Message = std::array<char, 16384>;

/// Returns the line of an error. If it is about the input, it also sets `message`.
std::int64_t inspect(const std::exception_ptr& error, Message& message) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& found) {
    std::string_view(found.what()).copy(message.data(), message.size() - 1);
    const auto* located = dynamic_cast<const LineError*>(&found);
    return located == nullptr ? last_line : std::min(located->line, last_line);
  } catch (...) {
    return 0;
  }
}

Routes routes_between(const Firsts& firsts) {
  Routes routes;
  for (int rank = 0; rank + 1 < std::ssize(firsts); ++rank) {
    if (firsts[rank] < firsts[rank + 1]) {
      routes.push_back({rank, firsts[rank], firsts[rank + 1] - firsts[rank]});
    }
  }
  return routes;
}

}  // namespace

void RankPeers::agree(const std::exception_ptr& own) const {
  if (is_alone()) {
    return;
  }
  std::optional<Message> message;
  std::int64_t first = own ? inspect(own, message.emplace()) << rank_bits | rank() : no_line;
  Requests requests;
  detail::check(
      MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, comm_.get(), requests.add()));
  requests.wait_patiently();
  if (first == no_line) {
    return;
  }
  has_failed_ = true;
  const auto finder = static_cast<int>(first % (1 << rank_bits));
  // A fault in a file is the same whichever rank finds it, so its message names no rank.
  Message text = message.value_or(Message());
  comm_.broadcast_bytes(std::as_writable_bytes(std::span(text)), finder);
  if (text[0] != 0) {
    throw InputError(text.data());
  }
  comm_.together([&] {
    if (finder == rank()) {
      std::rethrow_exception(own);
    }
  });
}

void RankPeers::fail(const std::exception_ptr& error) const {
  if (!has_failed_) {
    agree(error);
  }
  std::rethrow_exception(error);
}

void RankPeers::gather_all(void* values, std::size_t size) const {
  if (is_alone()) {
    return;
  }
  check();
  Requests requests;
  detail::check(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, values, static_cast<int>(size), MPI_BYTE,
                               comm_.get(), requests.add()));
  requests.wait();
}

void RankPeers::broadcast(std::span<char> bytes, int root) const {
  check();
  comm_.broadcast_bytes(std::as_writable_bytes(bytes), root);
}

void RankPeers::swap_counts(std::span<std::int64_t> counts) const {
  const std::vector<std::int64_t> sent(counts.begin(), counts.end());
  check();
  Requests requests;
  detail::check(MPI_Ialltoall(sent.data(), 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T,
                              comm_.get(), requests.add()));
  requests.wait();
}

void RankPeers::transfer(const void* from, const Firsts& sent, void* to, const Firsts& received,
                         std::size_t item_size) const {
  const Routes outgoing = routes_between(sent);
  const Routes incoming = routes_between(received);
  check();
  Requests requests;
  start_transfer(comm_, outgoing, from, incoming, to, static_cast<Index>(item_size), requests);
  requests.wait();
}

}  // namespace kinplace::detail
