#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include "world.hpp"

namespace kinplace::test {
namespace {

using detail::Communicator;
using detail::DeferredError;
using Message = std::vector<std::int64_t>;

// Tiny pieces take the path that messages beyond 2^31 bytes take.
constexpr std::size_t piece = 4 * sizeof(std::int64_t);

Message counting(int from, int length) {
  Message message(length);
  std::iota(message.begin(), message.end(), from);
  return message;
}

TEST(Communicator, ScattersMessagesOfAnyNumberOfPieces) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD, piece);
  for (const int length : {0, 1, 3, 4, 5, 8, 100}) {
    std::vector<Message> messages;
    for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank) {
      messages.push_back(counting(1000 * rank, length + rank));
    }
    DeferredError error;
    EXPECT_EQ(comm.scatter(messages, error), counting(1000 * comm.rank(), length + comm.rank()));
  }
}

TEST(Communicator, GathersInTheOrderOfTheRanks) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD, piece);
  for (const int length : {0, 3, 4, 9}) {
    DeferredError error;
    EXPECT_EQ(comm.gather(counting(length * comm.rank(), length), error),
              counting(0, comm.is_root() ? length * comm.size() : 0));
  }
}

TEST(Communicator, BroadcastsInPieces) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD, piece);
  Message message = counting(comm.rank(), 11);
  comm.broadcast_bytes(std::as_writable_bytes(std::span(message)));
  EXPECT_EQ(message, counting(0, 11));
}

TEST(Communicator, AFailedRankDropsItsMessageAndTheNextOneArrives) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD);
  const std::vector<Message> long_messages(comm.size(), counting(0, 100'000));
  DeferredError error;
  error.attempt([] { throw std::runtime_error("out of luck"); });
  EXPECT_EQ(comm.scatter(long_messages, error), Message{});

  DeferredError none;
  EXPECT_EQ(comm.scatter(std::vector(comm.size(), counting(5, 2)), none), counting(5, 2));
}

}  // namespace
}  // namespace kinplace::test
