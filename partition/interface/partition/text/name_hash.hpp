#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace kinplace::detail {

/// Names that were chosen to collide would make a table take quadratic time, so each process has a
/// seed of its own. Nothing that comes out may therefore depend on the order of a table.
struct NameHash {
  std::uint64_t seed = process_seed();

  [[nodiscard]] std::uint64_t operator()(std::string_view name) const;
  [[nodiscard]] static std::uint64_t process_seed();
};

template <class Value, class Name = std::string>
using NameMap = std::unordered_map<Name, Value, NameHash>;

}  // namespace kinplace::detail
