// Carries an error from the rank that found it to all ranks.
#pragma once

#include <array>
#include <exception>

#include <mpi.h>

namespace kinplace::detail {

/// Returns the name of this rank's host as a C string, without allocating memory.
[[nodiscard]] std::array<char, MPI_MAX_PROCESSOR_NAME> own_host_name();

/// Holds a rank's first error, so that the rank can keep communicating and none is left waiting.
class DeferredError {
 public:
  /// Runs `work` unless an earlier step failed.
  template <class Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!error_) {
        work();
      }
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  [[nodiscard]] bool failed() const { return error_ != nullptr; }

  /// Collective. Throws the error of the lowest rank that has one, on every rank.
  void raise_everywhere(MPI_Comm comm) const;

 private:
  std::exception_ptr error_;
};

}  // namespace kinplace::detail
