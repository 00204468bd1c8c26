#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <kinplace/partition/score.hpp>

namespace kinplace::detail {

/// What a report is about.
struct Subject {
  const Hierarchy& hierarchy;
  const Machine& machine;
  const Plan& plan;
  const PlanOptions& options;
  const Score& score;
  std::string_view title;
};

/// What the page shows, as JSON that is safe inside a script element. It gives up detail until it
/// fits in `most_bytes`.
[[nodiscard]] std::string figures_of(const Subject& subject, std::size_t most_bytes);

}  // namespace kinplace::detail
