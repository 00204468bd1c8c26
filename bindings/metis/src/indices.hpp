// Reads and writes the caller's arrays of idx_t, whose width is known only at run time.
#pragma once

#include <cstdint>

#include <metis.h>

#include "calls.hpp"

namespace kinplace::metis {

/// Thrown to end a call with one of METIS's error codes.
struct Failure {
  int status;
};

inline void require(bool condition, int status = METIS_ERROR_INPUT) {
  if (!condition) {
    throw Failure{status};
  }
}

[[nodiscard]] inline std::int64_t largest_index(Width width) {
  return width == Width::bits32 ? INT32_MAX : INT64_MAX;
}

/// Returns an element of the array. A null array is an input error.
[[nodiscard]] inline std::int64_t load(Width width, const void* array, std::int64_t at = 0) {
  require(array != nullptr);
  return width == Width::bits32 ? static_cast<const std::int32_t*>(array)[at]
                                : static_cast<const std::int64_t*>(array)[at];
}

inline void store(Width width, void* array, std::int64_t at, std::int64_t value) {
  if (width == Width::bits32) {
    static_cast<std::int32_t*>(array)[at] = static_cast<std::int32_t>(value);
  } else {
    static_cast<std::int64_t*>(array)[at] = value;
  }
}

}  // namespace kinplace::metis
