#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// The most nodes that ranges and counts of slots may stand for. A few mistyped digits must not
/// exhaust the memory.
inline constexpr std::int64_t max_listed_nodes = 1 << 20;

/// The names in a Slurm host list such as "a[1-2]b[03,05],c", in order, repeats included. Throws an
/// InputError that starts with `location`.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list,
                                                        std::string_view location);

}  // namespace kinplace::detail
