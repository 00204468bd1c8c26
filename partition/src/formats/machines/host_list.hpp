#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// Returns the names in a Slurm host list such as "a[1-2]b[03,05],c", in order and with repeats.
/// Throws an InputError that starts with `location`.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list,
                                                        std::string_view location);

/// Counts the names in a host list without expanding it. Throws as expand_host_list does.
[[nodiscard]] std::int64_t count_hosts(std::string_view list, std::string_view location);

/// Counts a host list's slots: "a[1-2]:4" has 8. The count is exact only up to max_listed_nodes.
[[nodiscard]] std::int64_t count_slots(std::string_view list, std::string_view location);

/// Throws an InputError that starts with `location` if `nodes` exceeds max_listed_nodes.
void require_listable(std::int64_t nodes, std::string_view location);

/// Removes and returns the count at the end of "host:4". An IPv6 address has none. Throws an
/// InputError that starts with `location` if a word with colons is neither of these.
[[nodiscard]] std::optional<std::int64_t> take_slot_count(std::string_view& word,
                                                          std::string_view location);

}  // namespace kinplace::detail
