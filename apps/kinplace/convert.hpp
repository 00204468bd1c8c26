#pragma once

#include <string>

#include "common/console.hpp"
#include "common/input.hpp"

namespace kinplace::app {

/// What `convert` is asked for. It must outlive the parsing.
struct ConvertCall {
  InputFlags input{};
  std::string output{};
  WriteOptions options{};
  bool json = false;
};

void run_convert(const ConvertCall& call, Console& console);

}  // namespace kinplace::app
