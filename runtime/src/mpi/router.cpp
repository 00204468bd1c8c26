#include "mpi/router.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {
namespace {

/// Calls visit(offset, bytes) for each piece of a route that fits an MPI count.
template <class Visit>
void for_each_piece(const Route& route, Index item_size, const Visit& visit) {
  constexpr Index piece = Index{1} << 30;
  const Index end = (route.first + route.count) * item_size;
  for (Index offset = route.first * item_size; offset < end; offset += piece) {
    visit(offset, static_cast<int>(std::min(piece, end - offset)));
  }
}

Routes routes_of(const std::vector<Index>& counts) {
  Routes routes;
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    if (counts[rank] > 0) {
      routes.push_back({rank, item_count(routes), counts[rank]});
    }
  }
  return routes;
}

}  // namespace

Route route_of(const Routes& routes, int rank) {
  const auto found = std::ranges::find(routes, rank, &Route::rank);
  return found == routes.end() ? Route{.rank = rank} : *found;
}

void start_transfer(const Communicator& comm, const Routes& outgoing, const void* from,
                    const Routes& incoming, void* to, Index item_size, Requests& requests) {
  for (const Route& route : incoming) {
    for_each_piece(route, item_size, [&](Index offset, int bytes) {
      check(MPI_Irecv(static_cast<std::byte*>(to) + offset, bytes, MPI_BYTE, route.rank,
                      transfer_tag, comm.get(), requests.add()));
    });
  }
  for (const Route& route : outgoing) {
    for_each_piece(route, item_size, [&](Index offset, int bytes) {
      check(MPI_Isend(static_cast<const std::byte*>(from) + offset, bytes, MPI_BYTE, route.rank,
                      transfer_tag, comm.get(), requests.add()));
    });
  }
}

Router::Router(const Communicator& comm, Index count,
               const std::function<int(Index item)>& destination)
    : comm_(&comm) {
  std::vector<Index> sent;
  std::vector<Index> received;
  comm.together([&] {
    require_rank_count(count, "links");
    sent.resize(comm.size());
    received.resize(comm.size());
    std::vector<int> ranks(count);
    for (Index item = 0; item < count; ++item) {
      ranks[item] = destination(item);
      if (ranks[item] >= 0) {
        ++sent[ranks[item]];
      }
    }
    outgoing_ = routes_of(sent);
    std::vector<Index> next(comm.size());
    for (const Route& route : outgoing_) {
      next[route.rank] = route.first;
    }
    order_.resize(item_count(outgoing_));
    for (std::int32_t item = 0; item < count; ++item) {
      if (ranks[item] >= 0) {
        order_[next[ranks[item]]++] = item;
      }
    }
  });
  Requests requests;
  check(MPI_Ialltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm.get(),
                      requests.add()));
  requests.wait();
  comm.together([&] {
    incoming_ = routes_of(received);
    require_rank_count(item_count(incoming_), "links");
  });
}

void require_rank_count(Index count, const char* things) {
  constexpr Index most = std::numeric_limits<std::int32_t>::max() - 1;
  if (count > most) {
    throw InputError(fmt::format("a rank would hold {} {}, and can hold {}; use more ranks", count,
                                 things, most));
  }
}

}  // namespace kinplace::detail
