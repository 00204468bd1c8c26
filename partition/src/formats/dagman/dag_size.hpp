#pragma once

#include <filesystem>
#include <string>

#include "partition/dag_lines.hpp"

namespace kinplace::detail {

/// Throws InputError if the DAG in `base_folder` would exceed the input limits once its splices and
/// includes are expanded, as thirty small files that each splice the next twice would. It adds up
/// sizes and reads each file once. Other errors are left to the parser.
void require_bounded_dag(DagLines lines, const std::filesystem::path& base_folder,
                         const std::string& encoding);

/// Returns the error message for a DAG that exceeds max_includes.
[[nodiscard]] std::string too_many_includes();

}  // namespace kinplace::detail
