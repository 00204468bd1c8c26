#pragma once

#include <memory>
#include <new>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

inline constexpr Index line_bytes = 64;

[[nodiscard]] constexpr Index divide_up(Index size, Index unit) {
  return (size + unit - 1) / unit;
}

[[nodiscard]] constexpr Index round_up(Index size, Index unit) {
  return divide_up(size, unit) * unit;
}

/// Scratch space that starts on a cache line and is not initialised.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index count) { reserve(count); }

  /// Returns room for `count` elements. The contents are lost if the buffer has to grow.
  T* reserve(Index count) {
    if (count > capacity_) {
      elements_.reset(static_cast<T*>(::operator new(count * sizeof(T), alignment)));
      capacity_ = count;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return elements_.get(); }

 private:
  static constexpr std::align_val_t alignment{line_bytes};

  struct Free {
    void operator()(T* elements) const { ::operator delete(elements, alignment); }
  };

  std::unique_ptr<T, Free> elements_;
  Index capacity_ = 0;
};

}  // namespace kinplace::detail
