#include "partition/text/input_limits.hpp"

#include <fmt/format.h>

#include "partition/text/messages.hpp"

namespace kinplace::detail {

void require_short_id(std::string_view id, std::string_view file_name, std::int64_t line,
                      std::size_t most) {
  if (id.size() > most) {
    refuse_line(file_name, line,
                fmt::format("the name {} is longer than {}; shorten it, or look for a stray quote",
                            in_quotes(id.substr(0, 40)), in_bytes(most)));
  }
}

void require_shallow(std::size_t depth, std::string_view file_name, std::int64_t line) {
  if (depth >= max_nesting) {
    refuse_line(file_name, line,
                fmt::format("the file is nested over {} levels deep; flatten it", max_nesting));
  }
}

std::string past(const GrowthLimit& limit) {
  return fmt::format("over {} plus {} times its size", in_bytes(limit.base), limit.factor);
}

}  // namespace kinplace::detail
