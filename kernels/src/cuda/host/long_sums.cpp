#include "cuda/host/long_sums.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Long enough to pay for adding all of a strand's words to its sum with atomics.
constexpr Index strand_length = 1024;

/// Neighbouring strands take neighbouring columns and then rows, so a warp reads memory in order.
std::vector<Strand> strands_of(const DeviceRows& rows, std::span<const Cell> cells) {
  std::vector<Strand> strands;
  for (Index first = 0, last = 0; first < std::ssize(cells); first = last) {
    const Index segment = cells[first].segment;
    while (last < std::ssize(cells) && cells[last].segment == segment) {
      ++last;
    }
    const Index begin = rows.offsets[segment];
    const Index end = rows.offsets[segment + 1];
    const Index per_cell = divide_up(end - begin, strand_length);
    for (Index row = begin; row < begin + per_cell; ++row) {
      for (Index cell = first; cell < last; ++cell) {
        strands.push_back({.begin = row * rows.width + cells[cell].col,
                           .end = end * rows.width,
                           .stride = per_cell * rows.width,
                           .sum = cell});
      }
    }
  }
  return strands;
}

}  // namespace

LongSums::LongSums(Gpu& gpu, const DeviceRows& rows, std::span<const Cell> cells)
    : gpu_(&gpu), sums_(gpu, std::ssize(cells)) {
  gpu.clear(sums_.data(), cells.size() * sizeof(LongSum));
  const DeviceArray<Strand> strands(gpu, strands_of(rows, cells));
  launch_over(gpu,
              AddStrands{.values = rows.values,
                         .strands = strands.data(),
                         .strand_count = strands.size(),
                         .sums = sums_.data()},
              strands.size());
}

std::vector<double> LongSums::rounded() const {
  const Index count = sums_.size();
  const DeviceArray<double> results(*gpu_, count);
  launch_over(*gpu_, RoundLongSums{.sums = sums_.data(), .count = count, .rounded = results.data()},
              count);
  return results.read_first(count);
}

std::vector<LongSum> LongSums::unrounded() const {
  std::vector<LongSum> sums = sums_.read_first(sums_.size());
  for (LongSum& sum : sums) {
    sum.carry();
  }
  return sums;
}

}  // namespace kinplace::detail::cuda
