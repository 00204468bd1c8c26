#include "common/jobs/input_jobs.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include <kinplace/partition/errors.hpp>

#include "partition/inputs.hpp"
#include "partition/tables/csv_table.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

bool has_command_column(InputFile file, const ReadOptions& options) {
  return CsvTable(std::move(file), options, job_table_layout()).find(column::command).has_value();
}

void require_same_entities(const std::filesystem::path& input, const Hierarchy& hierarchy,
                           std::int64_t jobs,
                           const std::function<std::string_view(EntityIndex)>& name_of) {
  bool is_same = jobs == hierarchy.entity_count();
  for (EntityIndex job = 0; is_same && job < jobs; ++job) {
    is_same = name_of(job) == hierarchy.name(job);
  }
  if (!is_same) {
    throw InputError(printable(input.native()) +
                     ": the jobs are not those of the hierarchy; read the file and plan again");
  }
}

}  // namespace

InputJobs read_input_jobs(const std::filesystem::path& input, const ReadOptions& reading,
                          const Hierarchy& hierarchy, bool to_run) {
  std::error_code error;
  if (input == "-" || !std::filesystem::is_regular_file(input, error)) {
    return {};
  }
  ReadOptions options = reading;
  options.on_warning = {};
  auto [file, format] = open_hierarchy(input, options);
  InputJobs jobs;
  if (format.name == "dagman") {
    const Dag& dag = jobs.dag.emplace(read_dag(std::move(file), options));
    require_same_entities(input, hierarchy, std::ssize(dag.jobs),
                          [&](EntityIndex job) -> std::string_view { return dag.jobs[job].name; });
  } else if (format.name == "csv" && has_command_column(std::move(file), options)) {
    CommandTable table = read_commands_csv(InputFile(input, options), options, to_run);
    require_same_entities(input, hierarchy, table.hierarchy.entity_count(),
                          [&](EntityIndex job) { return table.hierarchy.name(job); });
    if (!std::ranges::all_of(table.commands, &std::string::empty)) {
      jobs.commands = std::move(table.commands);
      jobs.requests = std::move(table.requests);
    }
  }
  return jobs;
}

Inputs as_planned(const OfflineCall& call, const Inputs& inputs) {
  const auto& [reading, machine, hierarchy] = inputs;
  const InputJobs jobs = read_input_jobs(call.input.path, reading, hierarchy, false);
  if (jobs.empty()) {
    return inputs;
  }
  const PlannerInput planned = with_room({machine, hierarchy}, demands_of(hierarchy, jobs.requests),
                                         stated_rooms(machine), true);
  return {reading, planned.machine, planned.hierarchy};
}

}  // namespace kinplace::app
