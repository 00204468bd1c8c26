#include "cuda/host/stream.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kinplace::detail::cuda {
namespace {

constexpr Index least_staging = Index{1} << 16;
constexpr Index blocks_per_multiprocessor = 16;

Index bytes_of(std::span<const Block> blocks) {
  Index bytes = 0;
  for (const Block& block : blocks) {
    bytes += block.bytes();
  }
  return bytes;
}

}  // namespace

Stream::Stream(Gpu& gpu, int number, Index staging_limit)
    : gpu_(&gpu),
      number_(number),
      multiprocessors_(gpu.card().multiprocessors),
      staging_limit_(staging_limit),
      staging_(nullptr, {&gpu, Memory::pinned, number}) {}

void Stream::send(void* to, std::span<const Block> from) {
  const Index bytes = bytes_of(from);
  for (Index done = 0; done < bytes;) {
    const std::span<std::byte> staged = stage(bytes - done);
    pack(from, done, staged);
    copy(static_cast<std::byte*>(to) + done, staged.data(), std::ssize(staged));
    done += std::ssize(staged);
  }
}

void Stream::fetch(std::span<const Block> to, const void* from) {
  const Index bytes = bytes_of(to);
  for (Index done = 0; done < bytes;) {
    const std::span<std::byte> staged = stage(bytes - done);
    copy(staged.data(), static_cast<const std::byte*>(from) + done, std::ssize(staged));
    arrivals_.push_back({.blocks = {to.begin(), to.end()}, .first = done, .staged = staged});
    done += std::ssize(staged);
  }
}

void Stream::copy(void* to, const void* from, Index bytes) {
  if (bytes > 0) {
    busy_ = true;
    gpu_->copy(to, from, bytes, number_);
  }
}

void Stream::clear(void* memory, Index bytes) {
  if (bytes > 0) {
    busy_ = true;
    gpu_->clear(memory, bytes, number_);
  }
}

Index Stream::blocks_for(Index threads) const {
  return std::min(divide_up(threads, block_size), blocks_per_multiprocessor * multiprocessors_);
}

void Stream::launch(const Launch& kernel, Index threads) {
  if (const Index blocks = blocks_for(threads); blocks > 0) {
    busy_ = true;
    ++calls_;
    gpu_->launch(kernel, static_cast<int>(blocks), number_);
  }
}

void Stream::multiply(const BlasCall& call) {
  busy_ = true;
  ++calls_;
  gpu_->multiply(call, number_);
}

void Stream::wait() {
  if (busy_) {
    gpu_->wait(number_);
    busy_ = false;
  }
  for (const Arrival& arrival : std::exchange(arrivals_, {})) {
    unpack(arrival.blocks, arrival.first, arrival.staged);
  }
  staged_ = 0;
}

void Stream::abandon() noexcept {
  arrivals_.clear();
  try {
    wait();
  } catch (...) {
    staged_ = 0;  // The first error is the one that is reported.
  }
}

void* Stream::allocate(Index bytes) {
  return bytes == 0 ? nullptr : gpu_->allocate(Memory::scratch, bytes, number_);
}

std::span<std::byte> Stream::stage(Index bytes) {
  bytes = std::min(bytes, staging_limit_);
  if (const Index needed = staged_ + bytes; needed > staging_size_) {
    wait();
    // Pinning is slow, so the memory grows only with the need, and is kept.
    const auto wanted = std::bit_ceil<std::size_t>(std::max(needed, least_staging));
    if (const Index size = std::min(static_cast<Index>(wanted), staging_limit_);
        size > staging_size_) {
      staging_.reset(static_cast<std::byte*>(gpu_->allocate(Memory::pinned, size, number_)));
      staging_size_ = size;
    }
  }
  const std::span staged(staging_.get() + staged_, bytes);
  constexpr Index alignment = 256;
  staged_ += divide_up(bytes, alignment) * alignment;
  return staged;
}

}  // namespace kinplace::detail::cuda
