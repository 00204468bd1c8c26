// Translates products into the arguments of cuBLAS calls.
#pragma once

#include <span>

#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// Returns whether every operand has a leading dimension, and all sizes are positive and fit ints.
/// A small product that is not alone goes into a batch, so it must also be aligned to 16 bytes.
template <class T>
[[nodiscard]] bool suits_cublas(const CardProduct<T>& product, bool is_alone);

/// Queues a call for each large product and one grouped call for the rest. All must suit cuBLAS.
template <class T>
void start_cublas(Stream& stream, std::span<const CardProduct<T>> products);

}  // namespace kinplace::detail::cuda
