#pragma once

#include <optional>
#include <string>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Passes on a warning, if there is one and the caller listens.
inline void warn(const ReadOptions& options, const std::optional<std::string>& warning) {
  if (warning && options.on_warning) {
    options.on_warning(*warning);
  }
}

}  // namespace kinplace::detail
