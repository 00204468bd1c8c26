#include "model/decimal.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <kinplace/partition/score.hpp>

namespace kinplace {

detail::Scientific detail::shortest_decimal(double value) {
  std::array<char, 32> buffer{};
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(value),
                                  std::chars_format::scientific)
                        .ptr;
  const std::string_view text(buffer.data(), end);  // as in 1.25e+02
  const std::size_t mark = text.find('e');

  Scientific result;
  std::from_chars(text.data() + mark + (text[mark + 1] == '+' ? 2 : 1), end, result.exponent);
  result.digits = text[0] - '0';
  for (std::size_t at = 2; at < mark; ++at) {
    result.digits = result.digits * 10 + (text[at] - '0');
    --result.exponent;
  }
  return result;
}

double Decimal::to_double() const {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  if (-exact <= digits && digits <= exact && places >= 0 &&
      places < std::ssize(detail::powers_of_ten)) {
    return static_cast<double>(digits) / detail::powers_of_ten[places];
  }
  // Dividing would round twice for these values, so parse their text instead.
  const std::string text = fmt::format("{}e{}", digits, -places);
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string Decimal::to_string() const {
  std::string text = std::to_string(digits);
  if (digits == 0 || places == 0) {
    return text;
  }
  if (places < 0) {
    return text.append(-places, '0');
  }
  const int sign = digits < 0 ? 1 : 0;
  const int missing = places + 1 + sign - static_cast<int>(text.size());
  if (missing > 0) {
    text.insert(sign, missing, '0');
  }
  text.insert(text.size() - places, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') {
    text.pop_back();
  }
  return text;
}

}  // namespace kinplace
