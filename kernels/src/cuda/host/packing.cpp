#include "cuda/host/packing.hpp"

#include <algorithm>
#include <cstring>

#include <tbb/parallel_for.h>

namespace kinplace::detail::cuda {
namespace {

enum class Way { to_dense, from_dense };

template <Way Which>
void move(std::byte* dense, std::byte* own, std::size_t bytes) {
  if constexpr (Which == Way::to_dense) {
    std::memcpy(dense, own, bytes);
  } else {
    std::memcpy(own, dense, bytes);
  }
}

template <Way Which, Index Size>
void move_elements(const Block& block, Index first, std::span<std::byte> dense) {
  Index row = first / Size / block.cols;
  Index col = first / Size % block.cols;
  for (; !dense.empty(); ++row, col = 0) {
    const Index count = std::min(block.cols - col, std::ssize(dense) / Size);
    if (const Index own_row = block.list == nullptr ? row : block.list[row]; own_row >= 0) {
      std::byte* own = block.data + own_row * block.row_stride + col * block.col_stride;
      if (block.col_stride == Size && count > 4) {
        move<Which>(dense.data(), own, count * Size);
      } else {
        for (Index i = 0; i < count; ++i) {
          move<Which>(&dense[i * Size], own + i * block.col_stride, Size);
        }
      }
    }
    dense = dense.subspan(count * Size);
  }
}

template <Way Which>
void move_range(std::span<const Block> blocks, Index first, std::span<std::byte> dense) {
  for (const Block& block : blocks) {
    const Index count = std::min(block.bytes() - first, std::ssize(dense));
    if (count > 0) {
      if (block.is_dense()) {
        move<Which>(dense.data(), block.data + first, count);
      } else if (block.element_size == 4) {
        move_elements<Which, 4>(block, first, dense.first(count));
      } else {
        move_elements<Which, 8>(block, first, dense.first(count));
      }
      dense = dense.subspan(count);
    }
    first = std::max<Index>(first - block.bytes(), 0);
  }
}

/// Copies on several threads, because one core copies more slowly than the bus transfers.
template <Way Which>
void move_in_parallel(std::span<const Block> blocks, Index first, std::span<std::byte> dense) {
  constexpr Index share = Index{4} << 20;
  if (std::ssize(dense) <= share) {
    move_range<Which>(blocks, first, dense);
    return;
  }
  tbb::parallel_for(Index{0}, std::ssize(dense), share, [&](Index at) {
    move_range<Which>(blocks, first + at,
                      dense.subspan(at, std::min(share, std::ssize(dense) - at)));
  });
}

}  // namespace

void pack(std::span<const Block> blocks, Index first, std::span<std::byte> dense) {
  move_in_parallel<Way::to_dense>(blocks, first, dense);
}

void unpack(std::span<const Block> blocks, Index first, std::span<std::byte> dense) {
  move_in_parallel<Way::from_dense>(blocks, first, dense);
}

}  // namespace kinplace::detail::cuda
