// Turns products into cuBLAS's arguments.
#pragma once

#include <span>

#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

/// Whether every operand has a leading dimension, and every size is positive and fits an int.
template <class T>
[[nodiscard]] bool suits_cublas(const CardProduct<T>& product);

/// Large products get a call each, and the others one grouped call. All must suit cuBLAS.
template <class T>
void start_cublas(Stream& stream, std::span<const CardProduct<T>> products);

}  // namespace kinplace::detail::cuda
