// A registry of the addresses of all GPU Buffers. A view does not record where its memory is, so
// this is how a view passed to the wrong device causes an error instead of a crash.
#pragma once

#include <initializer_list>
#include <string_view>

#include "kernels/backend.hpp"

namespace kinplace::detail {

void add_gpu_buffer(const void* start, Index bytes);
void remove_gpu_buffer(const void* start);
[[nodiscard]] bool is_in_gpu_buffer(const void* address);

/// These throw ShapeError if memory that the CPU must read is in a GPU buffer.
void require_on_host(std::string_view what, std::initializer_list<const void*> addresses);
void require_reachable(const Device& device, std::initializer_list<const void*> operands);
void require_reachable(const Device& device, const SegmentRows& rows, MatrixView<const double> out);
template <class T>
void require_reachable(const Device& device, std::span<const Product<T>> products);

}  // namespace kinplace::detail
