// The card that scripts/gpu-emulate asks for.
#pragma once

#include <cstdlib>

namespace kinplace::emulator {

inline int setting(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : static_cast<int>(std::strtol(text, nullptr, 10));
}

/// Returns the compute capability, as 90 for 9.0.
inline int architecture() {
  return setting("KINPLACE_EMULATED_ARCHITECTURE", 90);
}

/// There are few by default, so that kernels must stride over their work.
inline int multiprocessors() {
  return setting("KINPLACE_EMULATED_MULTIPROCESSORS", 2);
}

}  // namespace kinplace::emulator
