#pragma once

#include "common/library.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/text/input_file.hpp"

namespace kinplace::app {

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::app
