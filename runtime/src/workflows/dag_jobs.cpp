#include "workflows/dag_jobs.hpp"

#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "formats/text/whole_text.hpp"
#include "formats/warnings.hpp"
#include "formats/workflows/dag_submits.hpp"
#include "formats/workflows/dagman_reader.hpp"
#include "model/constraint_data.hpp"
#include "model/messages.hpp"
#include "workflows/dag_rules.hpp"
#include "workflows/submit_command.hpp"

namespace kinplace::detail {
namespace {

/// An exit as DAGMan passes it to a POST script.
int dagman_status(const Exit& exit) {
  constexpr int submit_failed = -1001;
  constexpr int removed = -1002;
  switch (exit.kind) {
    case Exit::Kind::exited:
      return exit.code;
    case Exit::Kind::signalled:
      return -exit.code;
    default:
      return exit.kind == Exit::Kind::timed_out ? removed : submit_failed;
  }
}

class DagJobs final : public JobSource {
 public:
  DagJobs(Dag& dag, const ReadOptions& options)
      : rules_(read_dag_rules(dag)),
        submits_(dag, options),
        hierarchy_(hierarchy_of(dag, options)) {}

  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] const DagSubmit& submit(EntityIndex job) const { return submits_[job]; }
  [[nodiscard]] EntityIndex job_count() const override { return hierarchy_.entity_count(); }
  [[nodiscard]] JobTraits traits(EntityIndex job) const override { return rules_[job].traits; }

  /// A PRE script that fails ends the attempt. A POST script runs however the job ended.
  [[nodiscard]] std::optional<Command> command(EntityIndex job, int retry,
                                               std::span<const Exit> before) const override {
    const DagRules& rules = rules_[job];
    const std::size_t job_step = rules.pre_script.empty() ? 0 : 1;
    const std::size_t post_step = job_step + (submit(job).description != nullptr ? 1 : 0);
    if (before.size() < job_step) {
      return script(rules.pre_script, job, retry, 0);
    }
    if (job_step > 0 && !before[0].is_success()) {
      return std::nullopt;
    }
    if (before.size() < post_step) {
      return submit_command(macros(job, retry), folder(job));
    }
    if (before.size() > post_step || rules.post_script.empty()) {
      return std::nullopt;
    }
    return script(rules.post_script, job, retry, before.empty() ? 0 : dagman_status(before.back()));
  }

  [[nodiscard]] SubmitMacros macros(EntityIndex job, int retry) const {
    SubmitMacros given;
    const auto set = [&given](std::string_view names, const std::string& value) {
      for (const std::string_view name : split_words(names)) {
        given.set({std::string(name), value});
      }
    };
    set("job node_name dag_node_name", std::string(hierarchy_.name(job)));
    set("retry", std::to_string(retry));
    set("cluster clusterid", std::to_string(job + 1));
    set("process procid step row itemindex", "0");
    return submit(job).macros(std::move(given));
  }

 private:
  [[nodiscard]] std::filesystem::path folder(EntityIndex job) const {
    return working_folder_ / submit(job).folder;
  }

  [[nodiscard]] Command script(const std::vector<std::string>& words, EntityIndex job, int retry,
                               int status) const {
    Command command{.arguments = words, .folder = folder(job)};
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

  // In this order: the features are checked before any file is opened, and the links are taken
  // last.
  std::vector<DagRules> rules_;
  DagSubmits submits_;
  Hierarchy hierarchy_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();
};

/// What the jobs ask of a pool.
struct PoolRequests {
  ConstraintData constraints{};
  std::set<std::string> ignored{};
};

void check_submit(const DagJobs& jobs, EntityIndex job, PoolRequests& requests) {
  const SubmitMacros macros = jobs.macros(job, 0);
  require_plain_submit(*jobs.submit(job).description, macros);
  static_cast<void>(submit_command(macros, {}));
  if (const std::string gpus = macros.value("request_gpus"); !gpus.empty() && gpus != "0") {
    requests.constraints.needs.add(job, "gpu");
  }
  for (const char* name : {"request_cpus", "request_disk", "request_memory"}) {
    if (macros.all().contains(name)) {
      requests.ignored.emplace(name);
    }
  }
}

}  // namespace

Workflow read_dag_jobs(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  Dag dag = read_dag(std::move(file), options);
  const auto jobs = std::make_shared<const DagJobs>(dag, options);
  PoolRequests requests;
  for (EntityIndex job = 0; job < jobs->job_count(); ++job) {
    const DagSubmit& submit = jobs->submit(job);
    try {
      if (submit.description != nullptr) {
        check_submit(*jobs, job, requests);
      }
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
  return {Hierarchy(jobs->hierarchy(), std::move(requests.constraints)), jobs};
}

}  // namespace kinplace::detail
