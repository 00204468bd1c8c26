#include "runtime/requests.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

namespace kinplace::detail {
namespace {

thread_local double waited_by_thread = 0;

}  // namespace

double seconds_waited() {
  return waited_by_thread;
}

Waiting::~Waiting() {
  waited_by_thread += MPI_Wtime() - start_;
}

void check(int status) {
  if (status != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw std::runtime_error("MPI failed: " + std::string(text.data(), length));
  }
}

void Backoff::pause() const {
  // Sleeping for a hundredth of the time waited so far lengthens the wait by at most that much.
  const double waited = MPI_Wtime() - start_;
  if (waited < 0.01) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 100, 0.002)));
  }
}

bool Requests::done() {
  int finished = 0;
  check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished,
                    MPI_STATUSES_IGNORE));
  if (finished != 0) {
    requests_.clear();
  }
  return finished != 0;
}

void Requests::wait() {
  const Waiting waiting;
  while (!done()) {
    std::this_thread::yield();
  }
}

void Requests::block() {
  check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  requests_.clear();
}

void Requests::wait_patiently() {
  const Waiting waiting;
  for (const Backoff backoff; !done();) {
    backoff.pause();
  }
}

}  // namespace kinplace::detail
