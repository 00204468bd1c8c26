#include "kernels/support/watched_gpu.hpp"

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

std::size_t WatchedGpu::free_bytes() {
  next_call();
  return capacity_ - held_;
}

void* WatchedGpu::allocate(std::size_t bytes) {
  require(bytes > 0, "an allocation is empty");
  require(bytes <= capacity_ - held_, "more than the free memory was asked for");
  void* memory = next_call().allocate(bytes);
  sizes_[address(memory)] = bytes;
  held_ += bytes;
  return memory;
}

void WatchedGpu::release(void* memory) noexcept {
  held_ -= sizes_.extract(address(memory)).mapped();
  gpu_->release(memory);
}

void WatchedGpu::clear(void* memory, std::size_t bytes) {
  require_allocated(memory, bytes);
  next_call().clear(memory, bytes);
}

void WatchedGpu::upload(void* to, const void* from, std::size_t bytes) {
  require_allocated(to, bytes);
  next_call().upload(to, from, bytes);
}

void WatchedGpu::download(void* to, const void* from, std::size_t bytes) {
  require_allocated(from, bytes);
  next_call().download(to, from, bytes);
}

void WatchedGpu::launch(const detail::cuda::Launch& kernel, int blocks) {
  require(blocks > 0, "a launch has no blocks");
  if (kernel.index() != skipped_kernel_) {
    next_call().launch(kernel, blocks);
  }
}

void WatchedGpu::multiply(const detail::cuda::BlasProduct& product) {
  require_allocated(product.a, sizeof(double) * product.lda * product.k);
  require_allocated(product.b, sizeof(double) * product.ldb * product.n);
  require_allocated(product.c, sizeof(double) * product.ldc * product.n);
  next_call().multiply(product);
}

void WatchedGpu::multiply(const detail::cuda::BlasGroups& groups) {
  std::size_t bytes = 0;
  for (const int size : groups.sizes) {
    bytes += size * sizeof(double*);
  }
  require_allocated(static_cast<const void*>(groups.a), bytes);
  require_allocated(static_cast<const void*>(groups.b), bytes);
  require_allocated(static_cast<const void*>(groups.c), bytes);
  next_call().multiply(groups);
}

detail::cuda::Gpu& WatchedGpu::next_call() {
  if (calls_to_failure_-- == 0) {
    throw DeviceError("the GPU was made to fail");
  }
  return *gpu_;
}

void WatchedGpu::require_allocated(const void* memory, std::size_t bytes) const {
  const auto below = sizes_.lower_bound(address(memory));
  require(
      bytes > 0 && below != sizes_.end() && address(memory) + bytes <= below->first + below->second,
      "a range is empty or outside the GPU's memory");
}

}  // namespace kinplace::test
