#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {

/// A line number that comes after those of any file.
inline constexpr std::int64_t no_line = std::numeric_limits<std::int64_t>::max();

/// The error that refuse_line throws. Of the faults that ranks find at once, its line tells which
/// comes first in the file.
class LineError : public InputError {
 public:
  LineError(const std::string& message, std::int64_t at) : InputError(message), line(at) {}

  std::int64_t line;
};

}  // namespace kinplace::detail
