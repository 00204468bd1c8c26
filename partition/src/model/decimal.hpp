#pragma once

#include <array>
#include <cstdint>

namespace kinplace::detail {

/// The powers of ten that a double holds exactly.
inline constexpr std::array<double, 23> powers_of_ten{
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// The number `digits` * 10^`exponent`, where `digits` is below 10^17.
struct Scientific {
  std::int64_t digits = 0;
  int exponent = 0;
};

/// Returns the shortest decimal that reads back to `value`, which is finite and not negative. This
/// is the number that the user wrote, unless it had more than 15 digits.
[[nodiscard]] Scientific shortest_decimal(double value);

}  // namespace kinplace::detail
