#pragma once

#include <filesystem>
#include <string>

#include "partition/dag_lines.hpp"

namespace kinplace::detail {

/// Throws InputError if the DAG of `lines`, whose folder is `base_folder`, would be past the limits
/// with its splices and includes in place. Thirty small files that each splice the next twice would
/// be, so this adds up their sizes and reads each once. Other faults are left to the parser.
void require_bounded_dag(DagLines lines, const std::filesystem::path& base_folder,
                         const std::string& encoding);

/// The cause of a refusal past max_includes.
[[nodiscard]] std::string too_many_includes();

}  // namespace kinplace::detail
