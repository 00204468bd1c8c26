// Implements buffers and pinning, with the defaults for back ends that work in host memory.
#include <cstring>
#include <functional>
#include <new>
#include <string>

#include <sys/mman.h>

#include <kinplace/kernels/memory.hpp>

#include "kernels/backend.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace::detail {
namespace {

template <class T>
void finish_on_host(const Sums<T>& sums) {
  const auto& [op, segments, values_per_position, out] = sums;
  for (Index segment = 0; segment < out.rows(); ++segment) {
    const Index count = segments.size(segment) * values_per_position;
    for (Index col = 0; (op == Op::mean || count == 0) && col < out.cols(); ++col) {
      out(segment, col) = static_cast<T>(finish(op, out(segment, col), count));
    }
  }
}

}  // namespace

std::shared_ptr<void> allocate(const Device& device, Index count, Index element_size) {
  Index bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, element_size, &bytes)) {
    throw ShapeError("a buffer cannot have " + std::to_string(count) + " elements");
  }
  return bytes == 0 ? nullptr : device.backend().allocate(bytes);
}

void copy(const Device& device, std::span<std::byte> to, std::span<const std::byte> from) {
  if (to.empty()) {
    return;
  }
  require_reachable(device, {to.data(), from.data()});
  if (std::less{}(to.data(), from.data() + from.size()) &&
      std::less{}(from.data(), to.data() + to.size())) {
    throw ShapeError("a buffer cannot be copied onto itself");
  }
  device.backend().copy(to, from);
}

void require_part(Index size, Index first, std::size_t count) {
  if (first < 0 || first > size || count > static_cast<std::size_t>(size - first)) {
    throw ShapeError(std::to_string(count) + " elements from " + std::to_string(first) +
                     " reach outside a buffer of " + std::to_string(size));
  }
}

std::shared_ptr<void> pin(const Device& device, std::span<const std::byte> memory, Pinning use) {
  if (memory.empty()) {
    return nullptr;
  }
  require_on_host("what is pinned", {memory.data()});
  return device.backend().pin(memory, use);
}

void Backend::finish_sums(const Sums<float>& sums) {
  finish_on_host(sums);
}

void Backend::finish_sums(const Sums<double>& sums) {
  finish_on_host(sums);
}

std::shared_ptr<void> Backend::allocate(Index bytes) {
  // With small pages, each row of a large matrix would cost a walk of the page tables.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = static_cast<std::size_t>(bytes) >= 2 * huge_page;
  const std::align_val_t alignment{is_large ? huge_page : 64};
  void* memory = operator new(bytes, alignment);
#ifdef MADV_HUGEPAGE
  if (is_large) {
    ::madvise(memory, bytes, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
  }
#endif
  return {std::memset(memory, 0, bytes),
          [alignment](void* own) { operator delete(own, alignment); }};
}

void Backend::copy(std::span<std::byte> to, std::span<const std::byte> from) {
  std::memcpy(to.data(), from.data(), from.size());
}

std::shared_ptr<void> Backend::pin(std::span<const std::byte> /*memory*/, Pinning /*use*/) {
  return nullptr;
}

}  // namespace kinplace::detail
