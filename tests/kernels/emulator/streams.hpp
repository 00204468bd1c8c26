// Streams that are as lazy as CUDA allows: a task runs only when the host waits for it, or for a
// task that is ordered after it. A missing wait then shows as stale data or as a race.
#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include <cuda_runtime_api.h>

#include "kernels/emulator/order.hpp"

namespace kinplace::emulator {

struct Task {
  int stream = 0;
  /// What the task does. This is empty once it has run.
  std::function<void()> work{};
  std::vector<std::shared_ptr<Task>> after{};
  Horizon known{};
};

class Streams {
 public:
  /// A blocking stream takes turns with the default stream, as in CUDA.
  [[nodiscard]] cudaStream_t create(bool is_blocking);
  void destroy(cudaStream_t stream);

  void add(cudaStream_t stream, std::function<void()> work);
  void wait(cudaStream_t stream);
  void wait_for_all();

 private:
  struct Stream {
    bool is_open = false;
    bool is_blocking = true;
    std::shared_ptr<Task> last{};
  };

  [[nodiscard]] Stream& find(cudaStream_t stream);
  void finish(const Stream& stream);

  /// The first is the default stream.
  std::array<Stream, most_streams> streams_{{{.is_open = true}}};
  Horizon known_to_host_{};
};

Streams& streams();

inline std::mutex one_call;

/// Runs a call of the API while no other thread is in one. A fault ends the process.
template <class Call>
auto serve(Call call) noexcept {
  try {
    const std::scoped_lock lock(one_call);
    return call();
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "The emulated GPU found a fault: %s\n", fault.what());
    std::abort();
  }
}

template <class Call>
cudaError_t succeed(Call call) {
  serve(call);
  return cudaSuccess;
}

}  // namespace kinplace::emulator
