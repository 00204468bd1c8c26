#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace kinplace::detail {

/// Hashes names with a seed that differs in each process, because names chosen to collide would
/// make a hash table take quadratic time. No output may therefore depend on a table's order.
struct NameHash {
  std::uint64_t seed = process_seed();

  [[nodiscard]] std::uint64_t operator()(std::string_view name) const;
  [[nodiscard]] static std::uint64_t process_seed();
};

template <class Value, class Name = std::string>
using NameMap = std::unordered_map<Name, Value, NameHash>;

}  // namespace kinplace::detail
