#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <kinplace/partition/constraints.hpp>
#include <kinplace/partition/errors.hpp>

#include "common/submit/dag_submits.hpp"
#include "jobs/workflows/dagman.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Returns the status that DAGMan would pass to a POST script for this exit.
int dagman_status(const Exit& exit) {
  constexpr int submit_failed = -1001;
  constexpr int removed = -1002;
  switch (exit.kind) {
    case Exit::Kind::exited:
      return exit.code;
    case Exit::Kind::signalled:
      return -exit.code;
    default:
      return exit.kind == Exit::Kind::not_started ? submit_failed : removed;
  }
}

class DagJobs final : public JobSource {
 public:
  DagJobs(const Dag& dag, const ReadOptions& options)
      : rules_(read_dag_rules(dag)),
        submits_(dag, options),
        hierarchy_(*dag.hierarchy),
        reading_{.encoding = options.encoding},
        parents_(hierarchy_.entity_count()) {
    for (FamilyIndex family = 0; family < hierarchy_.family_count(); ++family) {
      for (const EntityIndex child : hierarchy_.children(family)) {
        parents_[child].push_back(*hierarchy_.parent(family));
      }
    }
  }

  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] const DagSubmit& submit(EntityIndex job) const { return submits_[job]; }
  [[nodiscard]] JobTraits traits(EntityIndex job) const override { return rules_[job].traits; }

  /// Yields PRE script, job and POST script. A failed PRE ends the attempt; a failed job does not.
  [[nodiscard]] std::optional<Command> command(const Attempt& attempt,
                                               std::span<const Exit> before) const override {
    const EntityIndex job = attempt.job;
    const int retry = attempt.retry;
    const DagRules& rules = rules_[job];
    const std::size_t job_step = rules.pre_script.empty() ? 0 : 1;
    const std::size_t post_step =
        job_step + (submit(job).description != nullptr || !submit(job).file.empty() ? 1 : 0);
    if (before.size() < job_step) {
      return script(rules.pre_script, job, retry, 0);
    }
    if (job_step > 0 && !before[0].is_success()) {
      return std::nullopt;
    }
    if (before.size() < post_step) {
      return job_command(attempt, submit(job).file.empty()
                                      ? *submit(job).description
                                      : read_submit_file(submit(job).file, reading_));
    }
    if (before.size() > post_step || rules.post_script.empty()) {
      return std::nullopt;
    }
    return script(rules.post_script, job, retry, before.empty() ? 0 : dagman_status(before.back()));
  }

  /// Returns the job's main command. Throws InputError for features that need HTCondor.
  [[nodiscard]] Command job_command(const Attempt& attempt,
                                    const SubmitDescription& description) const {
    DagSubmit current = submit(attempt.job);
    current.description = &description;
    const SubmitMacros macros = current.macros(built_in_macros(attempt));
    require_plain_submit(description, macros);
    return submit_command(macros, folder(attempt.job));
  }

  /// Returns whether a parent or PRE script runs first, and so might write the job's submit file.
  [[nodiscard]] bool has_predecessor(EntityIndex job) const {
    return !parents_[job].empty() || !rules_[job].pre_script.empty();
  }

  /// Reports the job's PRE and POST scripts to `options.on_input`.
  void note_scripts(EntityIndex job, const ReadOptions& options) const {
    for (const auto* script : {&rules_[job].pre_script, &rules_[job].post_script}) {
      if (!script->empty() && options.on_input) {
        options.on_input(folder(job) / script->front());
      }
    }
  }

 private:
  [[nodiscard]] SubmitMacros built_in_macros(const Attempt& attempt) const {
    SubmitMacros given;
    const auto set = [&given](std::string_view names, const auto& value) {
      for (const std::string_view name : split_words(names)) {
        given.set({std::string(name), fmt::format("{}", value)});
      }
    };
    std::string parents;
    for (const EntityIndex parent : parents_[attempt.job]) {
      parents.append(parents.empty() ? "" : ",").append(hierarchy_.name(parent));
    }
    utsname system{};
    ::uname(&system);
    constexpr int node_failed = 2;
    set("job node_name dag_node_name", hierarchy_.name(attempt.job));
    set("dag_parent_names", parents);
    set("retry", attempt.retry);
    set("dag_status", attempt.failed_jobs > 0 ? node_failed : 0);
    set("failed_count", attempt.failed_jobs);
    set("cluster clusterid", attempt.job + 1);
    set("jobid", fmt::format("{}.0", attempt.job + 1));
    set("process procid step row itemindex iswindows", 0);
    set("islinux", 1);
    set("opsys", "LINUX");
    set("arch", system.machine == std::string_view("x86_64") ? "X86_64" : system.machine);
    set("submit_file",
        submit(attempt.job).file.lexically_relative(submit(attempt.job).folder).native());
    if (attempt.time) {
      std::tm date{};
      ::localtime_r(&*attempt.time, &date);
      set("submit_time", *attempt.time);
      set("year", date.tm_year + 1900);
      set("month", fmt::format("{:02}", date.tm_mon + 1));
      set("day", fmt::format("{:02}", date.tm_mday));
    }
    return given;
  }

  [[nodiscard]] std::filesystem::path folder(EntityIndex job) const {
    return working_folder_ / submit(job).folder;
  }

  [[nodiscard]] Command script(const std::vector<std::string>& words, EntityIndex job, int retry,
                               int status) const {
    Command command{.arguments = words, .folder = folder(job), .is_script = true};
    for (std::string& word : command.arguments) {
      const std::string name = lower_case(word);
      if (is_among(name, "$job $node")) {
        word = hierarchy_.name(job);
      } else if (name.starts_with('$')) {
        word = std::to_string(name == "$retry"                 ? retry
                              : name == "$max_retries"         ? traits(job).retries.value_or(0)
                              : name == "$return"              ? status
                              : rules_[job].pre_script.empty() ? -1
                                                               : 0);
      }
    }
    command.arguments[0] = folder(job) / command.arguments[0];
    return command;
  }

  // The rules come first, so that unsupported features are refused before any file is opened.
  std::vector<DagRules> rules_;
  DagSubmits submits_;
  Hierarchy hierarchy_;
  ReadOptions reading_;
  std::vector<std::vector<EntityIndex>> parents_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();
};

/// The resource requests in the submit files: GPUs become constraints, and the rest are ignored.
struct PoolRequests {
  std::vector<EntityConstraints> constraints{};
  std::set<std::string> ignored{};
};

/// Checks the job as its submit file is now, so that a fault shows before anything runs.
void check_submit(const Dag& dag, const DagJobs& jobs, EntityIndex job, const ReadOptions& options,
                  PoolRequests& requests) {
  const DagSubmit& submit = jobs.submit(job);
  jobs.note_scripts(job, options);
  if (submit.description == nullptr) {
    if (!submit.file.empty() && !jobs.has_predecessor(job) && !jobs.traits(job).is_done) {
      throw InputError("there is no such file, and no parent or PRE script could write it");
    }
    return;
  }
  const Command command =
      jobs.job_command({.job = job, .time = std::time(nullptr)}, *submit.description);
  for (const std::string& output : {command.output, command.error}) {
    const auto is_output = [path = std::filesystem::path(command.folder) /
                                   output](const std::filesystem::path& file) {
      std::error_code missing;
      return std::filesystem::equivalent(path, file, missing);
    };
    if (!output.empty() && (is_output(submit.file) || std::ranges::any_of(dag.files, is_output))) {
      throw InputError(
          fmt::format("its output would overwrite {}; name another file", in_quotes(output)));
    }
  }
  if (command.needs_gpu) {
    requests.constraints.push_back({job, {.needs = {"gpu"}}});
  }
  if (options.on_input) {
    options.on_input(command.arguments[0]);
    options.on_input(std::filesystem::path(command.folder) / command.input);
  }
  const SubmitMacros macros = submit.macros();
  for (const auto& macro : macros.all()) {
    if (is_among(plain_command_name(macro.first), "requestcpus requestdisk requestmemory")) {
      requests.ignored.emplace(macro.first);
    }
  }
}

}  // namespace

Workflow read_dag_jobs(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  const Dag dag = read_dag(std::move(file), options);
  const auto jobs = std::make_shared<const DagJobs>(dag, options);
  PoolRequests requests;
  for (EntityIndex job = 0; job < jobs->hierarchy().entity_count(); ++job) {
    const DagSubmit& submit = jobs->submit(job);
    try {
      check_submit(dag, *jobs, job, options, requests);
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "{}: job {}: {}", submit.file.empty() ? file_name : printable(submit.file.native()),
          in_quotes(dag.jobs[job].name), error.what()));
    }
  }
  if (!requests.ignored.empty()) {
    warn(options, fmt::format("{}: ignoring {}; a job gets what its rank has", file_name,
                              fmt::join(requests.ignored, ", ")));
  }
  return {add_constraints(jobs->hierarchy(), requests.constraints), jobs};
}

}  // namespace kinplace::app
