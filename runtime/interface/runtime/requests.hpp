#pragma once

#include <vector>

#include <mpi.h>

namespace kinplace::detail {

/// Throws std::runtime_error with MPI's own words unless `status` is MPI_SUCCESS.
void check(int status);

/// Pauses between polls. Short waits only yield the core; long ones sleep, so that ranks that wait
/// for rank 0 to read and plan leave it their cores.
class Backoff {
 public:
  void pause() const;

 private:
  double start_ = MPI_Wtime();
};

/// The seconds that this thread has waited so far for other ranks and their messages, in
/// `collectively` and a Distribution's reductions.
[[nodiscard]] double seconds_waited();

/// Its life counts towards seconds_waited.
class Waiting {
 public:
  Waiting() = default;
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  double start_ = MPI_Wtime();
};

/// Operations under way. Their buffers must outlive wait().
class Requests {
 public:
  /// Where the next operation is to put its request.
  [[nodiscard]] MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// For transfers, which advance only while their ranks poll.
  void wait();
  /// The same with the least delay, but MPI decides whether to yield the core meanwhile.
  void block();
  /// For small operations that may wait long for another rank.
  void wait_patiently();
  /// Moves them on without waiting, and returns whether all have ended.
  [[nodiscard]] bool done();

 private:
  std::vector<MPI_Request> requests_;
};

}  // namespace kinplace::detail
