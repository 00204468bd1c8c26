#include <algorithm>
#include <span>
#include <vector>

#include "common/hardware/microbenchmarks.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

/// Returns the median seconds of half a round trip. The lower rank sends first, and its first byte
/// says whether more trips will follow.
double play_ping_pong(const Communicator& comm, int peer, std::span<char> message,
                      std::span<char> back, double window) {
  constexpr std::size_t least_trips = 5;  // the first may have to connect
  constexpr std::size_t most_trips = 100'000;
  const auto size = static_cast<int>(message.size());
  const auto receive = [&] {
    check(MPI_Recv(back.data(), size, MPI_BYTE, peer, plain_tag, comm.get(), MPI_STATUS_IGNORE));
  };
  const bool serves = comm.rank() < peer;
  std::vector<double> trips;
  const double start = MPI_Wtime();
  double last = start;
  do {
    if (!serves) {
      receive();
    }
    const bool goes_on =
        trips.size() < least_trips || (trips.size() < most_trips && last - start < window);
    message[0] = serves ? static_cast<char>(goes_on) : back[0];
    check(MPI_Send(message.data(), size, MPI_BYTE, peer, plain_tag, comm.get()));
    if (serves) {
      receive();
    }
    trips.push_back(MPI_Wtime() - last);
    last += trips.back();
  } while (message[0] != 0);
  return std::max(upper_median(std::move(trips)) / 2, MPI_Wtick());
}

/// Collective. Measures the link to `peer`. A rank with no peer only waits.
std::optional<LinkRates> measure_pairs(const Communicator& comm, std::optional<int> peer,
                                       double window) {
  constexpr std::size_t short_size = 8;
  constexpr std::size_t long_size = 2'000'000;
  std::vector<char> room = comm.together([&] { return std::vector<char>(2 * long_size, 1); });
  const auto seconds_for = [&](std::size_t size) {
    const std::span all(room);
    const double seconds =
        peer ? play_ping_pong(comm, *peer, all.first(size), all.last(size), window) : 1;
    comm.together([] {});
    return seconds;
  };
  const LinkRates rates{.peer = peer.value_or(0),
                        .latency = seconds_for(short_size),
                        .bandwidth = long_size / seconds_for(long_size)};
  return peer ? std::optional(rates) : std::nullopt;
}

}  // namespace

std::optional<LinkRates> measure_link(const Communicator& comm, int group, double window) {
  std::vector<int> groups(comm.size());
  check(MPI_Allgather(&group, 1, MPI_INT, groups.data(), 1, MPI_INT, comm.get()));
  std::vector<int> members;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (groups[rank] == group) {
      members.push_back(rank);
    }
  }
  const std::size_t count = members.size();
  const std::size_t place = std::ranges::find(members, comm.rank()) - members.begin();
  const auto peer_if = [&](bool plays, std::size_t other) {
    return plays ? std::optional(members[other]) : std::nullopt;
  };
  const auto paired = measure_pairs(comm, peer_if((place ^ 1) < count, place ^ 1), window);
  // In a group of odd size, the last rank is measured afterwards, with the one before it.
  const bool plays_late = count > 1 && count % 2 == 1 && place + 2 >= count;
  const auto late = measure_pairs(comm, peer_if(plays_late, 2 * count - 3 - place), window);
  return paired ? paired : late;
}

}  // namespace kinplace::app
