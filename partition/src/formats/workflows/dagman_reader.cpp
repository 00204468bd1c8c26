#include <utility>

#include <kinplace/partition/errors.hpp>

#include "formats/hierarchy_readers.hpp"
#include "formats/workflows/dag.hpp"

namespace kinplace::detail {

Hierarchy hierarchy_of(Dag& dag, const ReadOptions& options) {
  const std::string file_name = dag.links.file_name(0);
  if (dag.jobs.empty()) {
    throw InputError(file_name + ": the DAG has no jobs");
  }
  HierarchyDraft draft;
  for (const DagJob& job : dag.jobs) {
    draft.names.push_back(job.name);
    dag.unused.add(job.kind == DagVerb::subdag ? "subdag files" : "submit descriptions");
    if (!job.directory.empty()) {
      dag.unused.add("directories");
    }
    if (!job.takes_links()) {
      dag.unused.add("FINAL, PROVISIONER and SERVICE roles");
    }
  }
  draft.weights.assign(dag.jobs.size(), 1);
  Hierarchy hierarchy = std::move(dag.links).assemble_with(std::move(draft));
  dag.unused.report(file_name, options);
  return hierarchy;
}

Hierarchy read_dagman(InputFile file, const ReadOptions& options) {
  Dag dag = read_dag(std::move(file), options);
  return hierarchy_of(dag, options);
}

}  // namespace kinplace::detail
