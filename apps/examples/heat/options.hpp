#pragma once

#include <span>
#include <string>

#include "levels.hpp"

namespace heat {

/// The command-line options, which the usage text in options.cpp explains.
struct Options {
  Levels levels{};
  int epochs = 100;
  bool keep_placement = false;
  std::string checkpoint{};
  std::string pictures{};
  std::string leaves{};
};

/// Parses the arguments. Throws InputError, whose message includes the usage text.
[[nodiscard]] Options parse_options(std::span<char*> words);

}  // namespace heat
