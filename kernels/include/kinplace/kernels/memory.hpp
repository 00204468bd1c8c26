// Device memory and pinned host memory, which save a GPU from staging its operands on every call.
// On the CPU both are plain host memory, so one program serves every device.
//
//   Buffer x(device, host_x);  // copies a vector to the device once
//   double sum = reduce(device, x.view(), Op::sum);
//   PinnedMemory pinned(device, host_y);  // host_y stays pinned while this lives
#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace {

enum class Pinning {
  /// The GPU copies straight from and to the memory, at the full speed of the bus.
  direct_copy,
  /// GPU kernels access the memory in place, across the bus. This suits data that they touch once.
  zero_copy,
};

namespace detail {
[[nodiscard]] std::shared_ptr<void> allocate(const Device& device, Index count, Index element_size);
void copy(const Device& device, std::span<std::byte> to, std::span<const std::byte> from);
void require_part(Index size, Index first, std::size_t count);
[[nodiscard]] std::shared_ptr<void> pin(const Device& device, std::span<const std::byte> memory,
                                        Pinning use);
}  // namespace detail

/// An array in a device's own memory. Calls throw ShapeError or DeviceError, and on the CPU
/// std::bad_alloc.
template <class T>
  requires std::is_arithmetic_v<T>
class Buffer {
 public:
  /// Allocates `size` elements and sets them to zero.
  Buffer(const Device& device, Index size)
      : device_(device), memory_(detail::allocate(device, size, sizeof(T))), size_(size) {}

  Buffer(const Device& device, std::span<const T> values) : Buffer(device, std::ssize(values)) {
    copy_from(values);
  }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;
  ~Buffer() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Index size() const { return memory_ ? size_ : 0; }

  /// Returns the elements, to pass to kernels on the same device directly or as a MatrixView. Host
  /// code must not read or write the elements of a GPU's buffer.
  [[nodiscard]] std::span<T> view() { return {data(), static_cast<std::size_t>(size())}; }
  [[nodiscard]] std::span<const T> view() const {
    return {data(), static_cast<std::size_t>(size())};
  }

  /// Copies `values` into the buffer, starting at element `first`.
  void copy_from(std::span<const T> values, Index first = 0) {
    detail::require_part(size(), first, values.size());
    detail::copy(device_, std::as_writable_bytes(view().subspan(first, values.size())),
                 std::as_bytes(values));
  }

  /// Fills `values` from the buffer, starting at element `first`.
  void copy_to(std::span<T> values, Index first = 0) const {
    detail::require_part(size(), first, values.size());
    detail::copy(device_, std::as_writable_bytes(values),
                 std::as_bytes(view().subspan(first, values.size())));
  }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size());
    copy_to(values);
    return values;
  }

 private:
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  Device device_;
  std::shared_ptr<void> memory_;
  Index size_;
};

template <std::ranges::contiguous_range Elements>
Buffer(const Device&, const Elements&) -> Buffer<std::ranges::range_value_t<Elements>>;

/// Page-locks the caller's memory while this object or a copy lives, so that `device` reaches any
/// view within it directly. Pinning is slow, so it pays only for memory that many calls use. The
/// memory must outlive this object. Throws ShapeError or DeviceError.
class PinnedMemory {
 public:
  template <std::ranges::contiguous_range Elements>
    requires std::ranges::borrowed_range<Elements>
  PinnedMemory(const Device& device, Elements&& elements, Pinning use = Pinning::direct_copy)
      : hold_(detail::pin(device, std::as_bytes(std::span{elements}), use)) {}

 private:
  std::shared_ptr<void> hold_;
};

}  // namespace kinplace
