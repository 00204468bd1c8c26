// Checks of model/input_limits.hpp that several readers share. They throw InputError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/input_limits.hpp"

namespace kinplace::detail {

void require_short_id(std::string_view id, std::string_view file_name, std::int64_t line,
                      std::size_t most = max_id_size);

/// For what opens on `line`, inside `depth` others.
void require_shallow(std::size_t depth, std::string_view file_name, std::int64_t line);

/// "over 64 MiB plus 250 times its size", for a limit on bytes.
[[nodiscard]] std::string past(const GrowthLimit& limit);

}  // namespace kinplace::detail
