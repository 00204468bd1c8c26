// Launches products whose operands are in device memory.
#pragma once

#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "cuda/host/chunks.hpp"
#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

enum class Engine { plain, tensor_cores, cublas };

/// Queues the products on `engine`. Those that cuBLAS cannot take go to our own kernels.
template <class T>
void start_products(Stream& stream, std::vector<CardProduct<T>> products, Engine engine);

/// Multiplies each of the chunk's segments by its factor.
template <class T>
void start_families(Stream& stream, const Families<T>& families, const Chunk& chunk, Engine engine);

/// Returns whether a result of this size fills enough of a tile for the tile kernel to pay.
[[nodiscard]] inline bool suits_tiles(Index height, Index width) {
  return height >= 48 && width > Strips<double>::cols;
}

/// The device memory that describes each product in a list.
inline constexpr Index listed_product_bytes = sizeof(CardProduct<double>) + 3 * sizeof(void*);

}  // namespace kinplace::detail::cuda
