#pragma once

#include <string>

#include <kinplace/partition/plan.hpp>

namespace kinplace::detail {

/// A sentence on the first hard constraint that a valid plan breaks, and on how many more it does.
/// Empty where all hold.
[[nodiscard]] std::string find_broken_constraint(const Hierarchy& hierarchy, const Machine& machine,
                                                 const Plan& plan);

}  // namespace kinplace::detail
