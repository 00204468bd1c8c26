#pragma once

#include <kinplace/runtime/jobs.hpp>

#include "formats/input_file.hpp"

namespace kinplace::detail {

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
