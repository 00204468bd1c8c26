#include "cuda/host/workspace.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <kinplace/kernels/errors.hpp>

#include "cuda/host/chunks.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace::detail::cuda {
namespace {

std::uintptr_t address(const void* memory) {
  return reinterpret_cast<std::uintptr_t>(memory);
}

}  // namespace

Workspace::Workspace(std::shared_ptr<Gpu> gpu)
    : gpu_(std::move(gpu)), uses_tensor_cores_(gpu_->card().has_tensor_cores) {
  // A stream's staging buffer holds one chunk, and chunks are smaller on a GPU with little memory.
  const std::size_t staging =
      std::clamp<std::size_t>(gpu_->free_bytes() / 8, 4096, streamed_chunk_bytes);
  for (int number = 0; number < stream_count; ++number) {
    streams_.emplace_back(*gpu_, number, static_cast<Index>(std::bit_floor(staging)));
  }
}

void Workspace::pin(void* memory, Index bytes, bool in_place) {
  if (gpu_->residence(memory) != Residence::host) {
    throw ShapeError("only host memory can be pinned, and this is a GPU's");
  }
  const auto below = pinned_.lower_bound(address(memory) + bytes - 1);
  if (below != pinned_.end() && below->first + below->second.bytes > address(memory)) {
    throw ShapeError("some of these " + std::to_string(bytes) + " bytes are pinned already");
  }
  auto* mapped = static_cast<std::byte*>(gpu_->pin(memory, bytes));
  pinned_[address(memory)] = {.bytes = bytes, .in_place = in_place ? mapped : nullptr};
}

void Workspace::unpin(void* memory) noexcept {
  pinned_.erase(address(memory));
  gpu_->unpin(memory);
}

std::pair<void*, Where> Workspace::locate(const void* memory, Index bytes) const {
  void* own = const_cast<void*>(memory);
  if (const auto below = pinned_.lower_bound(address(memory));
      below != pinned_.end() && address(memory) + bytes <= below->first + below->second.bytes) {
    std::byte* in_place = below->second.in_place;
    if (in_place == nullptr) {
      return {own, Where::pinned};
    }
    return {in_place + (address(memory) - below->first), Where::card};
  }
  const Residence residence = gpu_->residence(memory);
  if (residence == Residence::this_gpu) {
    return {own, Where::card};
  }
  if (residence == Residence::other_gpu || is_in_gpu_buffer(memory)) {
    throw ShapeError(
        "an operand lies in another GPU's memory; copy it to this one through the host");
  }
  return {own, Where::pageable};
}

Pipeline::~Pipeline() {
  for (int number = 0; number < stream_count; ++number) {
    workspace_->stream(number).abandon();
  }
}

Stream& Pipeline::next() {
  Stream& stream = workspace_->stream(turn_);
  stream.wait();
  if (finishes_[turn_]) {
    finishes_[turn_]();
    finishes_[turn_] = nullptr;
  }
  return stream;
}

void Pipeline::then(std::function<void()> finish) {
  finishes_[turn_] = std::move(finish);
  turn_ = (turn_ + 1) % stream_count;
}

void Pipeline::drain() {
  for (int step = 0; step < stream_count; ++step) {
    (void)next();
    then(nullptr);
  }
}

}  // namespace kinplace::detail::cuda
