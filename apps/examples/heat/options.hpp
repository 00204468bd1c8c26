#pragma once

#include <span>
#include <string>

#include "levels.hpp"

namespace heat {

/// The usage text in options.cpp explains them.
struct Options {
  Levels levels{};
  int epochs = 100;
  bool keep_placement = false;
  std::string checkpoint{};
  std::string pictures{};
  std::string leaves{};
};

/// Throws InputError, with the usage.
[[nodiscard]] Options parse_options(std::span<char*> words);

}  // namespace heat
