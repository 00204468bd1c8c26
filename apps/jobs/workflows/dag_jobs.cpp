#include <algorithm>
#include <ctime>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "common/submit/dag_submits.hpp"
#include "jobs/workflows/dagman.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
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
      return exit.kind == Exit::Kind::not_run ? submit_failed : removed;
  }
}

/// Returns DAGMan's $DAG_STATUS, which tells a job how its DAG has fared so far.
int dag_status(const Attempt& attempt) {
  constexpr int node_failed = 2;
  constexpr int aborted = 3;
  return attempt.is_aborted ? aborted : attempt.failed_jobs > 0 ? node_failed : 0;
}

/// Where a DAG lies within others.
struct Nesting {
  /// The files of the SUBDAGs down to this one, and the folder that its paths start from.
  std::vector<std::filesystem::path> files{};
  std::optional<std::filesystem::path> folder{};
  /// The cluster number of its node, with which those of its jobs begin.
  std::string cluster{};
};

Workflow read_nested_dag(InputFile file, const ReadOptions& options, Nesting nesting);

/// The processes of a `queue N`.
class QueuedProcesses final : public JobSource {
 public:
  using MakeCommand = std::function<Command(const Attempt&)>;

  explicit QueuedProcesses(MakeCommand make)
      : make_(std::move(make)), request_(make_({}).request) {}

  [[nodiscard]] JobTraits traits(EntityIndex /*job*/) const override {
    return {.retries = 0, .request = request_};
  }
  [[nodiscard]] std::optional<Step> step(const Attempt& attempt,
                                         std::span<const Exit> before) const override {
    return before.empty() ? std::optional<Step>(make_(attempt)) : std::nullopt;
  }

 private:
  MakeCommand make_;
  JobRequest request_;
};

// NOLINTBEGIN(misc-no-recursion): the nesting of SUBDAGs is limited.
class DagJobs final : public JobSource, public std::enable_shared_from_this<DagJobs> {
 public:
  DagJobs(const Dag& dag, const ReadOptions& options, Nesting nesting)
      : nesting_(std::move(nesting)),
        rules_(read_dag_rules(dag, options)),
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
  [[nodiscard]] bool is_subdag(EntityIndex job) const { return rules_[job].is_subdag; }
  [[nodiscard]] std::size_t depth() const { return nesting_.files.size(); }
  void set_request(EntityIndex job, const JobRequest& request) {
    rules_[job].traits.request = request;
  }

  /// Yields PRE script, job and POST script. A failed PRE ends the attempt; a failed job does not.
  [[nodiscard]] std::optional<Step> step(const Attempt& attempt,
                                         std::span<const Exit> before) const override {
    const EntityIndex job = attempt.job;
    const DagRules& rules = rules_[job];
    const std::size_t job_step = rules.pre_script.empty() ? 0 : 1;
    const std::size_t post_step =
        job_step + (submit(job).description != nullptr || !submit(job).file.empty() ? 1 : 0);
    if (before.size() < job_step) {
      return script(rules.pre_script, attempt, 0);
    }
    if (job_step > 0 && !before[0].is_success()) {
      return std::nullopt;
    }
    if (before.size() < post_step && rules.is_subdag) {
      return read_subdag(job, reading_);
    }
    if (before.size() < post_step) {
      return job_step_of(attempt, submit(job).file.empty()
                                      ? *submit(job).description
                                      : read_submit_file(submit(job).file, reading_));
    }
    if (before.size() > post_step || rules.post_script.empty()) {
      return std::nullopt;
    }
    return script(rules.post_script, attempt, before.empty() ? 0 : dagman_status(before.back()));
  }

  /// Returns the macros of one of the job's processes. Throws InputError for what needs HTCondor.
  [[nodiscard]] SubmitMacros macros_of(const Attempt& attempt, const SubmitDescription& description,
                                       int process = 0) const {
    DagSubmit current = submit(attempt.job);
    current.description = &description;
    SubmitMacros macros = current.macros(built_in_macros(attempt, process));
    require_plain_submit(description, macros);
    return macros;
  }

  [[nodiscard]] Workflow read_subdag(EntityIndex job, const ReadOptions& options) const {
    Nesting inner{nesting_.files, submit(job).folder, cluster_of(job)};
    std::error_code missing;
    inner.files.push_back(std::filesystem::weakly_canonical(submit(job).file, missing));
    if (std::ranges::count(inner.files, inner.files.back()) > 1 || depth() == max_include_depth) {
      throw InputError(fmt::format(
          "the SUBDAG is within itself, or nested over {} deep; flatten it", max_include_depth));
    }
    return read_nested_dag(InputFile(working_folder_ / submit(job).file, options), options,
                           std::move(inner));
  }

  [[nodiscard]] std::filesystem::path folder(EntityIndex job) const {
    return working_folder_ / submit(job).folder;
  }

  /// Tells whether another job or a PRE script runs first, and might write the job's submit file.
  [[nodiscard]] bool has_predecessor(EntityIndex job) const {
    return !parents_[job].empty() || !rules_[job].pre_script.empty() ||
           traits(job).precedence.is_final;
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
  [[nodiscard]] Step job_step_of(const Attempt& attempt,
                                 const SubmitDescription& description) const {
    const SubmitMacros first = macros_of(attempt, description);
    const int count = queue_count(description, first);
    if (count == 1) {
      return submit_command(first, folder(attempt.job));
    }
    HierarchyBuilder processes;
    for (int process = 0; process < count; ++process) {
      processes.add_entity(std::to_string(process));
    }
    const auto make = [self = shared_from_this(), attempt, description](const Attempt& process) {
      return submit_command(self->macros_of(attempt, description, process.job),
                            self->folder(attempt.job));
    };
    return Workflow{processes.build(), std::make_shared<QueuedProcesses>(make), true};
  }

  [[nodiscard]] std::string cluster_of(EntityIndex job) const {
    return fmt::format("{}{:0{}}", nesting_.cluster, job + 1, depth() > 0 ? 6 : 1);
  }

  [[nodiscard]] SubmitMacros built_in_macros(const Attempt& attempt, int process) const {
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
    set("job node_name dag_node_name", hierarchy_.name(attempt.job));
    set("dag_parent_names", parents);
    set("retry", attempt.retry);
    set("dag_status", dag_status(attempt));
    set("failed_count", attempt.failed_jobs);
    set("cluster clusterid", cluster_of(attempt.job));
    set("jobid", fmt::format("{}.{}", cluster_of(attempt.job), process));
    set("process procid step", process);
    set("row itemindex iswindows", 0);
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

  [[nodiscard]] Command script(const std::vector<std::string>& words, const Attempt& attempt,
                               int status) const {
    const EntityIndex job = attempt.job;
    const std::map<std::string_view, int> numbers{
        {"$retry", attempt.retry},
        {"$max_retries", traits(job).retries.value_or(0)},
        {"$dag_status", dag_status(attempt)},
        {"$failed_count", attempt.failed_jobs},
        {"$return", status},
        {"$pre_script_return", rules_[job].pre_script.empty() ? -1 : 0}};
    Command command{.arguments = words, .folder = folder(job), .is_script = true};
    for (std::string& word : command.arguments) {
      const std::string name = lower_case(word);
      if (is_among(name, "$job $node")) {
        word = hierarchy_.name(job);
      } else if (const auto number = numbers.find(name); number != numbers.end()) {
        word = std::to_string(number->second);
      }
    }
    command.arguments[0] = folder(job) / command.arguments[0];
    return command;
  }

  Nesting nesting_;
  // The rules come first, so that unsupported features are refused before any file is opened.
  std::vector<DagRules> rules_;
  DagSubmits submits_;
  Hierarchy hierarchy_;
  ReadOptions reading_;
  std::vector<std::vector<EntityIndex>> parents_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();
};

/// Throws InputError if the command's output would replace its submit file or a file of the DAG.
void require_harmless_output(const Command& command, const DagSubmit& submit, const Dag& dag) {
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
}

/// Checks each job as its files are now, so that a fault shows before anything runs.
struct Preview {
  const Dag& dag;
  DagJobs& jobs;
  const ReadOptions& options;
  std::set<std::string> unread_requests{};
  std::vector<std::pair<std::string, Resources>> inner_demands{};

  void check(EntityIndex job) {
    const DagSubmit& submit = jobs.submit(job);
    jobs.note_scripts(job, options);
    std::error_code error;
    if (submit.description != nullptr) {
      check_submit(job, submit);
    } else if (submit.file.empty() || jobs.traits(job).is_done) {
      return;
    } else if (jobs.is_subdag(job) && std::filesystem::exists(submit.file, error)) {
      check_subdag(job);
    } else if (!jobs.has_predecessor(job)) {
      throw InputError(
          fmt::format("there is no file {}, and no parent or PRE script could write it",
                      in_quotes(dag.jobs[job].file)));
    }
  }

  void check_submit(EntityIndex job, const DagSubmit& submit) {
    const SubmitMacros macros =
        jobs.macros_of({.job = job, .time = std::time(nullptr)}, *submit.description);
    std::ignore = queue_count(*submit.description, macros);
    const Command command = submit_command(macros, jobs.folder(job));
    require_harmless_output(command, submit, dag);
    if (!jobs.traits(job).is_done) {
      jobs.set_request(job, macros.request(&unread_requests));
    }
    if (options.on_input) {
      options.on_input(command.arguments[0]);
      options.on_input(std::filesystem::path(command.folder) / command.input);
    }
  }

  void check_subdag(EntityIndex job) {
    // Each level may multiply the files to read, so deeper ones are checked only as they start.
    constexpr std::size_t deepest_check = 3;
    if (jobs.depth() >= deepest_check) {
      return;
    }
    const Workflow inner = jobs.read_subdag(job, options);
    const std::string prefix = dag.jobs[job].name + "+";
    for (EntityIndex own = 0; own < inner.hierarchy.entity_count(); ++own) {
      inner_demands.emplace_back(prefix + std::string(inner.hierarchy.name(own)),
                                 inner.source->traits(own).request.resources);
    }
    for (const auto& [name, demand] : inner.inner_demands) {
      inner_demands.emplace_back(prefix + name, demand);
    }
  }
};

Workflow read_nested_dag(InputFile file, const ReadOptions& options, Nesting nesting) {
  const std::string file_name = file.name();
  const Dag dag = read_dag(std::move(file), options, nesting.folder);
  const auto jobs = std::make_shared<DagJobs>(dag, options, std::move(nesting));
  Preview preview{dag, *jobs, options};
  for (EntityIndex job = 0; job < jobs->hierarchy().entity_count(); ++job) {
    const DagSubmit& submit = jobs->submit(job);
    try {
      preview.check(job);
    } catch (const InputError& error) {
      const bool has_own_file = !submit.file.empty() && !jobs->is_subdag(job);
      throw InputError(fmt::format("{}: job {}: {}",
                                   has_own_file ? printable(submit.file.native()) : file_name,
                                   in_quotes(dag.jobs[job].name), error.what()));
    }
  }
  if (!preview.unread_requests.empty()) {
    warn(options, fmt::format("{}: only HTCondor can work out {}; write a number to have it count",
                              file_name, fmt::join(preview.unread_requests, ", ")));
  }
  return {.hierarchy = jobs->hierarchy(),
          .source = jobs,
          .inner_demands = std::move(preview.inner_demands)};
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Workflow read_dag_jobs(InputFile file, const ReadOptions& options) {
  return read_nested_dag(std::move(file), options, {});
}

}  // namespace kinplace::app
