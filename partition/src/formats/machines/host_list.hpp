#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// The names in a Slurm host list such as "a[1-2]b[03,05],c", in order, repeats included. Throws an
/// InputError that starts with `location`.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list,
                                                        std::string_view location);

/// How many names that would be. It throws alike.
[[nodiscard]] std::int64_t count_hosts(std::string_view list, std::string_view location);

/// The same, but with "a[1-2]:4" as eight. It may stop counting past max_listed_nodes.
[[nodiscard]] std::int64_t count_slots(std::string_view list, std::string_view location);

/// Throws an InputError that starts with `location` past max_listed_nodes.
void require_listable(std::int64_t nodes, std::string_view location);

/// Takes the count from the end of "host:4". An IPv6 address has none. Throws an InputError that
/// starts with `location` where the colons make neither.
[[nodiscard]] std::optional<std::int64_t> take_slot_count(std::string_view& word,
                                                          std::string_view location);

}  // namespace kinplace::detail
