// The addresses of all Buffers on GPUs. A view does not say where it lies, so this list is what
// turns one that is given to the wrong device into an error and not a crash.
#pragma once

#include <initializer_list>
#include <string_view>

#include "kernels/backend.hpp"

namespace kinplace::detail {

void add_gpu_buffer(const void* start, Index bytes);
void remove_gpu_buffer(const void* start);
[[nodiscard]] bool is_in_gpu_buffer(const void* address);

/// They throw ShapeError.
void require_on_host(std::string_view what, std::initializer_list<const void*> addresses);
void require_reachable(const Device& device, std::initializer_list<const void*> operands);
void require_reachable(const Device& device, const SegmentRows& rows, MatrixView<const double> out);
template <class T>
void require_reachable(const Device& device, std::span<const Product<T>> products);

}  // namespace kinplace::detail
