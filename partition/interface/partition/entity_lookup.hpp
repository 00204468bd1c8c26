#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

inline constexpr EntityIndex not_found = -1;

/// Finds entities by name, in any Unicode form. It builds a hash table only once a name is asked
/// for out of entity order, so most files need none.
class EntityLookup {
 public:
  explicit EntityLookup(Hierarchy hierarchy) : hierarchy_(std::move(hierarchy)) {}

  [[nodiscard]] std::optional<EntityIndex> find(std::string_view name);

 private:
  struct Tables;

  Hierarchy hierarchy_;
  EntityIndex expected_ = 0;
  std::shared_ptr<Tables> tables_;
};

}  // namespace kinplace::detail
