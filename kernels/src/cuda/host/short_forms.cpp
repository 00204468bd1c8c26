#include "cuda/host/short_forms.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace kinplace::detail::cuda {
namespace {

/// With fewer, a thread would spend more on merging with its neighbours than on its own rows.
constexpr Index least_rows_per_thread = 8;
constexpr Index most_rows_per_thread = 64;

Combine combine_for(Op op) {
  if (op == Op::min) {
    return Combine::min;
  }
  return op == Op::max ? Combine::max : Combine::sum;
}

std::uint32_t clamped(Index value, Index most) {
  return static_cast<std::uint32_t>(std::clamp<Index>(value, 1, most));
}

}  // namespace

ShortForms::ShortForms(Gpu& gpu, std::span<const Index> offsets, Index width, Op op)
    : gpu_(&gpu),
      combine_(combine_for(op)),
      width_(width),
      cols_(static_cast<int>(std::bit_ceil(clamped(width, warp_size)))),
      short_rows_(combine_ == Combine::sum ? 2 : 1),
      segment_count_(Segments{.offsets = offsets}.count()),
      slot_count_(segment_count_) {
  std::vector<Piece> segments(segment_count_);
  for (Index segment = 0; segment < segment_count_; ++segment) {
    segments[segment] = {.begin = offsets[segment], .end = offsets[segment + 1], .slot = segment};
  }
  while (!segments.empty()) {
    segments = add_level(segments);
  }
  terms_ = DeviceArray<double>(gpu, slot_count_ * short_rows_ * width_);
}

int ShortForms::lanes_for(std::span<const Piece> segments) const {
  Index rows = 0;
  for (const Piece& segment : segments) {
    rows += segment.end - segment.begin;
  }
  const Index wanted = rows / std::ssize(segments) / least_rows_per_thread;
  return static_cast<int>(std::bit_floor(clamped(wanted, block_size / cols_)));
}

std::vector<Piece> ShortForms::add_level(std::span<const Piece> segments) {
  const int lanes = lanes_for(segments);
  const Index longest = lanes * most_rows_per_thread;
  std::vector<Piece> pieces;
  pieces.reserve(segments.size());
  std::vector<Piece> next_level;
  for (const Piece& segment : segments) {
    if (segment.end - segment.begin <= longest) {
      pieces.push_back(segment);
      continue;
    }
    const Index first_slot = slot_count_;
    for (Index begin = segment.begin; begin < segment.end; begin += longest) {
      pieces.push_back(
          {.begin = begin, .end = std::min(begin + longest, segment.end), .slot = slot_count_++});
    }
    next_level.push_back({.begin = first_slot * short_rows_,
                          .end = slot_count_ * short_rows_,
                          .slot = segment.slot});
  }
  levels_.push_back({.pieces = {*gpu_, pieces}, .lanes = lanes});
  return next_level;
}

void ShortForms::combine(const double* values) {
  for (const Level& level : levels_) {
    const CombinePieces job{.combine = combine_,
                            .values = values,
                            .width = width_,
                            .pieces = level.pieces.data(),
                            .piece_count = level.pieces.size(),
                            .lanes = level.lanes,
                            .cols = cols_,
                            .terms = terms_.data()};
    launch_over(*gpu_, job, job.piece_count * job.lanes * divide_up(width_, cols_) * cols_);
    values = terms_.data();
  }
}

std::vector<double> ShortForms::download() const {
  return terms_.read_first(segment_count_ * short_rows_ * width_);
}

}  // namespace kinplace::detail::cuda
