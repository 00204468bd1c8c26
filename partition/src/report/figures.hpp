#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <kinplace/partition/replan.hpp>

namespace kinplace::detail {

/// The plan that a report describes, with its inputs and its score.
struct Subject {
  const Hierarchy& hierarchy;
  const Machine& machine;
  const Plan& plan;
  const PlanOptions& options;
  const Score& score;
  std::string_view title;
  /// The plan to compare with, or null.
  const OldPlan* old = nullptr;
};

/// Returns the data that the page shows, as JSON that is safe inside a script element. Detail is
/// dropped until it fits in `most_bytes`.
[[nodiscard]] std::string figures_of(const Subject& subject, std::size_t most_bytes);

}  // namespace kinplace::detail
