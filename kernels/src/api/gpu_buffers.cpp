#include "kernels/gpu_buffers.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail {
namespace {

struct Buffers {
  std::mutex mutex;
  std::map<std::uintptr_t, Index, std::greater<>> bytes;  ///< Sizes by start address.
};

/// Lets programs that never allocate on a GPU skip the lock.
std::atomic<bool> any_was_added = false;

/// Returns the registry. It is never destroyed, because a static Buffer may be released after it.
Buffers& buffers() {
  static auto* const all = new Buffers;
  return *all;
}

std::uintptr_t number(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace

void add_gpu_buffer(const void* start, Index bytes) {
  const std::scoped_lock lock(buffers().mutex);
  buffers().bytes[number(start)] = bytes;
  any_was_added = true;
}

void remove_gpu_buffer(const void* start) {
  const std::scoped_lock lock(buffers().mutex);
  buffers().bytes.erase(number(start));
}

bool is_in_gpu_buffer(const void* address) {
  if (!any_was_added) {
    return false;
  }
  const std::scoped_lock lock(buffers().mutex);
  const auto below = buffers().bytes.lower_bound(number(address));
  return below != buffers().bytes.end() && number(address) < below->first + below->second;
}

void require_on_host(std::string_view what, std::initializer_list<const void*> addresses) {
  if (std::ranges::any_of(addresses, is_in_gpu_buffer)) {
    throw ShapeError(std::string(what) + " must lie in host memory, not in a GPU's buffer");
  }
}

void require_reachable(const Device& device, std::initializer_list<const void*> operands) {
  if (any_was_added && device.kind() == DeviceKind::cpu) {
    require_on_host("the CPU's operands", operands);
  }
}

void require_reachable(const Device& device, const SegmentRows& rows,
                       MatrixView<const double> out) {
  require_reachable(device,
                    {rows.x.data(), rows.times ? (*rows.times)[0].data() : nullptr, out.data()});
}

template <class T>
void require_reachable(const Device& device, std::span<const Product<T>> products) {
  if (any_was_added) {
    for (const Product<T>& product : products) {
      require_reachable(device, {product.a.data(), product.b.data(), product.c.data()});
    }
  }
}

template void require_reachable(const Device&, std::span<const Product<float>>);
template void require_reachable(const Device&, std::span<const Product<double>>);

}  // namespace kinplace::detail
