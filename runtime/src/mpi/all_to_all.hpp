// Exchanges between all ranks whose items are not single values: rows, counts and whole messages.
#pragma once

#include <cstdint>
#include <span>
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

/// Collective. Replaces each value by `op` over all ranks.
inline void combine_all(const Communicator& comm, std::span<std::int64_t> values,
                        MPI_Op op = MPI_SUM) {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                       op, comm.get(), requests.add()));
  requests.wait();
}

/// Counts for each key, such as a node, as this rank sees them among all ranks.
struct RankCounts {
  /// Collective. Takes this rank's counts.
  RankCounts(const Communicator& comm, std::vector<std::int64_t> counts)
      : own(std::move(counts)),
        through(comm.together([&] { return own; })),
        all(comm.together([&] { return own; })) {
    check(MPI_Scan(MPI_IN_PLACE, through.data(), static_cast<int>(own.size()), MPI_INT64_T, MPI_SUM,
                   comm.get()));
    combine_all(comm, all);
  }

  /// Returns the sum over the lower ranks.
  [[nodiscard]] std::int64_t before(Index key) const { return through[key] - own[key]; }

  std::vector<std::int64_t> own;
  std::vector<std::int64_t> through;  ///< The sums over the lower ranks and this one.
  std::vector<std::int64_t> all;
};

/// A message for each rank, or from each.
template <class T>
using Mail = std::vector<std::vector<T>>;

/// Collective. Sends each rank its message, and returns the message from each.
template <class T>
[[nodiscard]] Mail<T> exchange_mail(const Communicator& comm, Mail<T> outgoing) {
  std::vector<Index> sizes = comm.together([&] {
    std::vector<Index> own;
    for (const std::vector<T>& message : outgoing) {
      own.push_back(std::ssize(message));
    }
    return own;
  });
  check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, comm.get()));
  Mail<T> incoming = comm.together([&] {
    Mail<T> messages(comm.size());
    for (int rank = 0; rank < comm.size(); ++rank) {
      messages[rank].resize(rank == comm.rank() ? 0 : sizes[rank]);
    }
    return messages;
  });
  Requests requests;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank != comm.rank()) {
      start_transfer(comm, {{rank, 0, std::ssize(outgoing[rank])}}, outgoing[rank].data(),
                     {{rank, 0, sizes[rank]}}, incoming[rank].data(), sizeof(T), requests);
    }
  }
  requests.wait();
  incoming[comm.rank()] = std::move(outgoing[comm.rank()]);
  return incoming;
}

/// Collective. Returns all ranks' messages on rank 0, joined in the order of the ranks.
template <class T>
[[nodiscard]] std::vector<T> gather_on_root(const Communicator& comm, const std::vector<T>& own) {
  DeferredError error;
  std::vector<T> all = comm.gather(own, error);
  error.raise_everywhere(comm.get());
  return all;
}

/// Collective. Returns the same on every rank.
template <class T>
[[nodiscard]] std::vector<T> gather_on_all(const Communicator& comm, const std::vector<T>& own) {
  std::vector<T> all = gather_on_root(comm, own);
  comm.broadcast_vector(all);
  return all;
}

/// Collective. Does what exchange_mail does, and joins the messages in the order of their ranks.
template <class T>
[[nodiscard]] std::vector<T> exchange_all(const Communicator& comm, Mail<T> messages) {
  messages = exchange_mail(comm, std::move(messages));
  return comm.together([&] {
    std::vector<T> arrived;
    for (std::vector<T>& message : messages) {
      arrived.insert(arrived.end(), message.begin(), message.end());
      message = std::vector<T>();
    }
    return arrived;
  });
}

}  // namespace kinplace::detail
