#include "kernels/support/watched_gpu.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::test {
namespace {

std::uintptr_t address(const void* memory) {
  return reinterpret_cast<std::uintptr_t>(memory);
}

void require(bool holds, const char* breach) {
  if (!holds) {
    throw std::logic_error(breach);
  }
}

}  // namespace

WatchedGpu::WatchedGpu(std::unique_ptr<Gpu> gpu, std::size_t capacity)
    : gpu_(std::move(gpu)), capacity_(capacity) {}

int WatchedGpu::busy_streams() const {
  return static_cast<int>(std::ranges::count(busy_, true));
}

Usage WatchedGpu::take_usage() {
  return std::exchange(usage_, {});
}

std::size_t WatchedGpu::free_bytes() {
  next_call();
  return capacity_ - held_;
}

detail::cuda::Residence WatchedGpu::residence(const void* memory) {
  return next_call().residence(memory);
}

void* WatchedGpu::allocate(Memory kind, std::size_t bytes, int stream) {
  require(bytes > 0, "an allocation is empty");
  const std::size_t on_card = kind == Memory::pinned ? 0 : bytes;
  if (kind == Memory::device && bytes > capacity_ - held_) {
    throw DeviceError("the GPU is out of memory; use the CPU");
  }
  require(on_card <= capacity_ - held_, "more than the free memory was asked for");
  void* memory = next_call().allocate(kind, bytes, stream);
  const bool skips = std::min(skipped_kernel_, skipped_blas_call_) != std::variant_npos;
  if (skips && kind == Memory::scratch) {
    gpu_->clear(memory, bytes, stream);
  }
  allocations_[address(memory)] = {kind, bytes};
  held_ += on_card;
  usage_.most_bytes_held = std::max(usage_.most_bytes_held, held_);
  return memory;
}

void WatchedGpu::release(Memory kind, void* memory, int stream) noexcept {
  const Allocation allocation = allocations_.extract(address(memory)).mapped();
  held_ -= kind == Memory::pinned ? 0 : allocation.bytes;
  gpu_->release(kind, memory, stream);
}

void WatchedGpu::pin(void* memory, std::size_t bytes) {
  require(bytes > 0, "a range to pin is empty");
  next_call().pin(memory, bytes);
}

void WatchedGpu::clear(void* memory, std::size_t bytes, int stream) {
  require(!is_staging(memory, bytes), "memory to clear is not on the card");
  next_work(stream).clear(memory, bytes, stream);
}

void WatchedGpu::copy(void* to, const void* from, std::size_t bytes, int stream) {
  const std::array staged{is_staging(to, bytes), is_staging(from, bytes)};
  usage_.bytes_copied += bytes;
  usage_.bytes_staged += staged[0] || staged[1] ? bytes : 0;
  next_work(stream).copy(to, from, bytes, stream);
}

void WatchedGpu::launch(const detail::cuda::Launch& kernel, int blocks, int stream) {
  require(blocks > 0, "a launch has no blocks");
  ++usage_.launches.at(kernel.index());
  usage_.overlapped_launches += busy_.at(detail::cuda::background_stream) ? 1 : 0;
  if (kernel.index() != skipped_kernel_) {
    next_work(stream).launch(kernel, blocks, stream);
  }
}

void WatchedGpu::multiply(const detail::cuda::BlasCall& call, int stream) {
  ++usage_.blas_calls.at(call.index());
  if (call.index() != skipped_blas_call_) {
    next_work(stream).multiply(call, stream);
  }
}

// A wait that fails still waits for the stream first, as it does in CUDA.
void WatchedGpu::wait(int stream) {
  busy_.at(stream) = false;
  gpu_->wait(stream);
  next_call();
}

detail::cuda::Gpu& WatchedGpu::next_call() {
  if (calls_to_failure_-- == 0) {
    throw DeviceError("the GPU was made to fail");
  }
  return *gpu_;
}

detail::cuda::Gpu& WatchedGpu::next_work(int stream) {
  Gpu& gpu = next_call();
  busy_.at(stream) = true;
  usage_.most_busy_streams = std::max(usage_.most_busy_streams, busy_streams());
  return gpu;
}

bool WatchedGpu::is_staging(const void* memory, std::size_t bytes) const {
  require(bytes > 0, "a range is empty");
  const auto below = allocations_.lower_bound(address(memory));
  if (below == allocations_.end() || address(memory) >= below->first + below->second.bytes) {
    return false;
  }
  require(address(memory) + bytes <= below->first + below->second.bytes,
          "a range leaves its block");
  return below->second.kind == Memory::pinned;
}

}  // namespace kinplace::test
