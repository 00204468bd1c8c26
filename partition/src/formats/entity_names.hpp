#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/names.hpp"

namespace kinplace::detail {

/// Finds entities by name while a reader is still adding them.
class EntityNames {
 public:
  /// The entity of that name, or not_found.
  [[nodiscard]] EntityIndex find(std::string_view name) const {
    const auto found = entities_.find(name);
    return found == entities_.end() ? not_found : found->second;
  }

  /// False, with no change, if the name is taken.
  bool add(std::string_view name, EntityIndex entity) {
    return entities_.emplace(name, entity).second;
  }

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const {
      return std::hash<std::string_view>{}(name);
    }
  };

  std::unordered_map<std::string, EntityIndex, Hash, std::equal_to<>> entities_;
};

}  // namespace kinplace::detail
