#pragma once

#include <cstdint>

namespace kinplace::detail {

/// `digits` * 10^`exponent`, where `digits` is below 10^17.
struct Scientific {
  std::int64_t digits = 0;
  int exponent = 0;
};

/// The shortest decimal that reads back to `value`, which is finite and not negative. This is the
/// number that the user wrote, unless it had more than 15 digits.
[[nodiscard]] Scientific shortest_decimal(double value);

}  // namespace kinplace::detail
