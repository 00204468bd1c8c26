// Carries an error from the rank that found it to all ranks.
#pragma once

#include <exception>

#include <mpi.h>

namespace kinplace::detail {

/// The first error of one rank's steps, held while the rank goes on taking part in communication.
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
