#pragma once

#include <string>

#include <kinplace/partition/plan.hpp>

namespace kinplace::detail {

/// Returns a sentence that names the first hard constraint that a valid plan breaks and counts the
/// others, or "" if all hold.
[[nodiscard]] std::string find_broken_constraint(const Hierarchy& hierarchy, const Machine& machine,
                                                 const Plan& plan);

}  // namespace kinplace::detail
