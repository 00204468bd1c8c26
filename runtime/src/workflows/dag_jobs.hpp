#pragma once

#include <kinplace/commands/jobs.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
