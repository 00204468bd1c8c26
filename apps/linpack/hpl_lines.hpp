// Results in the words and columns of HPL 2.3, which existing scripts parse.
#pragma once

#include <span>
#include <string>

#include "linpack/layout.hpp"

namespace kinplace::app::linpack {

[[nodiscard]] std::string result_lines(const Problem& problem, const LinpackRun& run);
[[nodiscard]] std::string closing_lines(std::span<const LinpackRun> runs);

}  // namespace kinplace::app::linpack
