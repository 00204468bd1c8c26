#pragma once

#include <memory>
#include <mutex>

#include "cuda/host/workspace.hpp"

namespace kinplace::detail::cuda {

/// The caller's stream, on which work on resident data is queued, with the device's lock.
struct ResidentQueue {
  /// Returns work(stream) with the device locked. After an error nothing is left running.
  template <class Work>
  auto run(const Work& work) const {
    const std::scoped_lock lock(*one_call);
    try {
      return work(workspace->stream(default_stream));
    } catch (...) {
      workspace->stream(default_stream).abandon();
      throw;
    }
  }

  Workspace* workspace;
  std::recursive_mutex* one_call;
};

}  // namespace kinplace::detail::cuda
