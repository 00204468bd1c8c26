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
  for (int number = 0; number <= default_stream; ++number) {
    streams_.emplace_back(*gpu_, number, static_cast<Index>(std::bit_floor(staging)));
  }
}

void Workspace::pin(void* memory, Index bytes, bool in_place) {
  if (!is_on_host(gpu_->residence(memory))) {
    throw ShapeError("only host memory can be pinned, and this is a GPU's");
  }
  if (overlaps_pinned(memory, bytes)) {
    throw ShapeError("some of these " + std::to_string(bytes) + " bytes are pinned already");
  }
  const bool is_ours = !is_pinned_by_caller(memory, bytes);
  if (is_ours) {
    gpu_->pin(memory, bytes);
  }
  Pinned& range =
      pinned_[address(memory)] = {.bytes = bytes, .in_place = nullptr, .is_ours = is_ours};
  try {
    range.in_place = in_place ? static_cast<std::byte*>(gpu_->mapped(memory)) : nullptr;
  } catch (...) {
    unpin(memory);
    throw;
  }
}

void Workspace::unpin(void* memory) noexcept {
  if (pinned_.extract(address(memory)).mapped().is_ours) {
    gpu_->unpin(memory);
  }
}

bool Workspace::overlaps_pinned(const void* memory, Index bytes) const {
  const auto below = pinned_.lower_bound(address(memory) + bytes - 1);
  return below != pinned_.end() && below->first + below->second.bytes > address(memory);
}

// CUDA copies from only one pinned range at a time, so a view that reaches into ours does not
// count.
bool Workspace::is_pinned_by_caller(const void* memory, Index bytes) const {
  return !overlaps_pinned(memory, bytes) && gpu_->residence(memory) == Residence::pinned &&
         gpu_->residence(static_cast<const std::byte*>(memory) + bytes - 1) == Residence::pinned;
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
  const bool is_pinned = residence == Residence::pinned && is_pinned_by_caller(memory, bytes);
  return {own, is_pinned ? Where::pinned : Where::pageable};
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
