#pragma once

#include <vector>

#include <mpi.h>

namespace kinplace::detail {

/// Throws std::runtime_error with MPI's error text unless `status` is MPI_SUCCESS.
void check(int status);

/// Pauses between polls. Short waits only yield the core; long ones sleep, so that ranks that wait
/// for rank 0 to read and plan leave it their cores.
class Backoff {
 public:
  void pause() const;

 private:
  double start_ = MPI_Wtime();
};

/// Returns the seconds that this thread has so far spent waiting for other ranks, in `collectively`
/// and in a Distribution's reductions.
[[nodiscard]] double seconds_waited();

/// A scope timer that adds its lifetime to seconds_waited().
class Waiting {
 public:
  Waiting() = default;
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  double start_ = MPI_Wtime();
};

/// A set of nonblocking MPI operations in progress. Their buffers must outlive wait().
class Requests {
 public:
  /// Returns the request to pass to the next nonblocking MPI call.
  [[nodiscard]] MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// Waits by polling without sleeping, because transfers advance only while their ranks poll.
  void wait();
  /// Waits in MPI_Waitall, which has the least latency but may not yield the core.
  void block();
  /// Waits with sleeps between polls, for small operations that may wait long for another rank.
  void wait_patiently();
  /// Polls the operations once, and returns whether all have completed.
  [[nodiscard]] bool done();

 private:
  std::vector<MPI_Request> requests_;
};

}  // namespace kinplace::detail
