// Writes an HTML report that shows a plan's loads, its traffic and the families that it splits.
//
//   Plan plan = make_plan(hierarchy, machine);
//   write_report("plan.html", hierarchy, machine, plan);
#pragma once

#include <filesystem>
#include <string_view>

#include <kinplace/partition/replan.hpp>

namespace kinplace {

/// Writes a self-contained HTML page of less than 5 MB about any plan, atomically. Returns the
/// plan's score, as score_plan does, but with a better lower bound. Throws InputError or
/// OutputError.
Score write_report(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const Plan& plan, const PlanOptions& options = {},
                   std::string_view title = {});

/// Writes the same page, and also shows what moved between `old` and `plan`.
Score write_report(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const OldPlan& old, const Plan& plan,
                   const PlanOptions& options = {}, std::string_view title = {});

}  // namespace kinplace
