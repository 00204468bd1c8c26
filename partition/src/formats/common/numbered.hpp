#pragma once

#include <utility>

#include <fmt/format.h>

#include "model/draft.hpp"

namespace kinplace::detail {

/// Names the entities of `draft` 1 to n, one for each of its weights, and assembles it.
[[nodiscard]] inline Hierarchy name_and_assemble(HierarchyDraft draft) {
  draft.names.offsets.reserve(draft.weights.size() + 1);
  for (std::size_t number = 1; number <= draft.weights.size(); ++number) {
    const fmt::format_int name(number);
    draft.names.push_back({name.data(), name.size()});
  }
  return assemble(std::move(draft));
}

}  // namespace kinplace::detail
