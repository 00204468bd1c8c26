#pragma once

#include <span>
#include <vector>

#include <kinplace/kernels/memory.hpp>

namespace kinplace::app::linpack {

/// Memory that both kernels and MPI use. On the CPU it is one array. For a GPU it also has a pinned
/// copy on the host, since MPI may not be able to access device memory.
class StagingBuffer {
 public:
  /// If `travels` is false, MPI never uses the buffer, so it gets no host copy.
  StagingBuffer(const Device& device, Index size, bool travels = true)
      : own_(device, size),
        room_(device.kind() == DeviceKind::cpu || !travels || size == 0 ? 0 : size + 2 * margin),
        host_copy_(room_.empty() ? std::span<double>() : std::span(room_).subspan(margin, size)),
        pinned_(device, host_copy_) {}

  [[nodiscard]] std::span<double> on_device(Index first, Index count) {
    return own_.view().subspan(first, count);
  }
  [[nodiscard]] double* on_host() {
    return host_copy_.empty() ? own_.view().data() : host_copy_.data();
  }

  void to_host(Index first, Index count) {
    if (!host_copy_.empty()) {
      own_.copy_to(host_copy_.subspan(first, count), first);
    }
  }

  void to_device(Index first, Index count) {
    if (!host_copy_.empty()) {
      own_.copy_from(host_copy_.subspan(first, count), first);
    }
  }

 private:
  /// Padding around the host copy. Memory is pinned by whole pages, which buffers must not share.
  static constexpr Index margin = 8192;

  Buffer<double> own_;
  std::vector<double> room_;
  std::span<double> host_copy_;
  PinnedMemory pinned_;
};

}  // namespace kinplace::app::linpack
