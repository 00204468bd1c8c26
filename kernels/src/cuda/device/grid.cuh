// Helpers with which a GPU thread finds its share of the work.
#pragma once

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x);
}

__device__ inline int thread_in_warp() {
  return static_cast<int>(threadIdx.x % warp_size);
}

__device__ inline int warp_in_block() {
  return static_cast<int>(threadIdx.x / warp_size);
}

__device__ inline Index thread_in_grid() {
  return Index{blockIdx.x} * block_size + threadIdx.x;
}

__device__ inline Index threads_in_grid() {
  return Index{gridDim.x} * block_size;
}

__device__ inline Index warp_in_grid() {
  return thread_in_grid() / warp_size;
}

__device__ inline Index warps_in_grid() {
  return threads_in_grid() / warp_size;
}

/// Returns the index of the item that `block` belongs to. Every item has at least one block.
template <class Item>
__device__ Index owner_of(Index block, Index block_count, const Item* items, Index count) {
  Index first = count - 1 - least(count - 1, block_count - 1 - block);
  Index last = least(block, count - 1);
  while (first < last) {
    const Index middle = (first + last + 1) / 2;
    if (items[middle].first_block <= block) {
      first = middle;
    } else {
      last = middle - 1;
    }
  }
  return first;
}

template <class T>
struct ProductBlock {
  const CardProduct<T>* product;
  Index top;
  Index left;
};

template <class T, int Rows, int Cols>
__device__ ProductBlock<T> find_block(const ProductList<T, Rows, Cols>& list, Index block) {
  const CardProduct<T>* product =
      list.products + owner_of(block, list.block_count, list.products, list.count);
  const Index own = block - product->first_block;
  const Index across = divide_up(product->width, Cols);
  return {product, own / across * Rows, own % across * Cols};
}

}  // namespace kinplace::detail::cuda
