#pragma once

#include <cstdint>
#include <optional>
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

/// Takes the count from the end of "host:4". An IPv6 address has none. Throws an InputError that
/// starts with `location` where the colons make neither.
[[nodiscard]] std::optional<std::int64_t> take_slot_count(std::string_view& word,
                                                          std::string_view location);

}  // namespace kinplace::detail
