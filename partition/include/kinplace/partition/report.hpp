#pragma once

#include <filesystem>
#include <string_view>

#include <kinplace/partition/score.hpp>

namespace kinplace {

/// Writes one self-contained HTML page about any plan, of less than 5 MB, whole or not at all.
/// Returns what score_plan would. Throws InputError or OutputError.
Score write_report(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const Plan& plan, const PlanOptions& options = {},
                   std::string_view title = {});

}  // namespace kinplace
