// Exchanges between all ranks whose items are not single values: rows, and whole messages.
#pragma once

#include <vector>

#include "mpi/router.hpp"

namespace kinplace::detail {

/// Collective. Returns the sum of the lower ranks' counts.
[[nodiscard]] inline Index sum_before(const Communicator& comm, Index count) {
  Index sum = 0;
  Requests requests;
  check(MPI_Iexscan(&count, &sum, 1, MPI_INT64_T, MPI_SUM, comm.get(), requests.add()));
  requests.wait();
  return comm.is_root() ? 0 : sum;
}

/// Collective. Sends a row of `width` elements for each item of `out`, which make(position, row)
/// fills, and returns the rows of `in`.
template <class T, class Make>
[[nodiscard]] std::vector<T> transfer_rows(const Communicator& comm, const Routes& out,
                                           const Routes& in, Index width, const Make& make) {
  std::vector<T> sent;
  std::vector<T> received;
  comm.together([&] {
    sent.resize(item_count(out) * width);
    for (Index position = 0; position < item_count(out); ++position) {
      make(position, sent.data() + position * width);
    }
    received.resize(item_count(in) * width);
  });
  Requests requests;
  start_transfer(comm, out, sent.data(), in, received.data(), width * sizeof(T), requests);
  requests.wait();
  return received;
}

/// Collective. Does what Router::deliver does, for rows that make(item, row) fills.
template <class T, class Make>
[[nodiscard]] std::vector<T> deliver_rows(const Communicator& comm, const Router& router,
                                          Index width, const Make& make) {
  return transfer_rows<T>(comm, router.outgoing(), router.incoming(), width,
                          [&](Index position, T* row) { make(router.order()[position], row); });
}

/// Collective. Sends messages[r] to rank r, and returns what arrives, joined in the ranks' order.
template <class T>
[[nodiscard]] std::vector<T> exchange_all(const Communicator& comm,
                                          const std::vector<std::vector<T>>& messages) {
  const Router router(comm, comm.size(), [&](Index rank) {
    return messages[rank].empty() ? -1 : static_cast<int>(rank);
  });
  Requests requests;
  for (const Route& route : router.outgoing()) {
    comm.send(route.rank, messages[route.rank], requests);
  }
  std::vector<T> arrived;
  DeferredError error;
  for (const Route& route : router.incoming()) {
    comm.receive(route.rank, arrived, error);
  }
  requests.wait();
  error.raise_everywhere(comm.get());
  return arrived;
}

}  // namespace kinplace::detail
