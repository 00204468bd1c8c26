#include <algorithm>
#include <bit>
#include <ranges>
#include <string_view>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/submit/dag_submits.hpp"
#include "export/dag_parts.hpp"
#include "export/quoting.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Returns the DAG's folder, or "" if some submit file is found only from the working folder.
std::filesystem::path origin_of(const Dag& dag) {
  const bool is_elsewhere = std::ranges::any_of(dag.jobs, [&](const DagJob& job) {
    return !job.file.empty() && folder_with(std::filesystem::path(job.directory) / job.file,
                                            dag.base_folder) != dag.base_folder;
  });
  return is_elsewhere ? "" : dag.base_folder;
}

/// Returns why a requirement cannot send the job to a host, or "" if it can.
std::string obstacle_to_tie(const DagJob& job, const SubmitMacros& macros) {
  if (job.kind == DagVerb::subdag) {
    return "is a SUBDAG, whose jobs are not in the plan";
  }
  const std::string universe = lower_case(macros.value("universe"));
  return is_among(universe, "local scheduler grid")
             ? fmt::format("is in the {} universe, which runs on no host of the pool", universe)
             : "";
}

std::vector<bool> who_is_constrained(const ExportRequest& request) {
  std::vector<bool> is_constrained(request.hierarchy.entity_count());
  for (const auto& [entity, own] : request.constraints) {
    is_constrained[entity] =
        !(own.pin.empty() && own.together.empty() && own.apart.empty() && own.needs.empty());
  }
  return is_constrained;
}

/// Returns the value of the macro `name` after `assignments`, if it starts as `before`.
std::string value_after(const std::vector<SubmitAssignment>& assignments, const std::string& name,
                        const std::string& before) {
  SubmitMacros macros;
  macros.set({name, before});
  for (const SubmitAssignment& assignment : assignments) {
    macros.set(assignment);
  }
  return macros.all().at(name);
}

/// Returns a capitalisation of `name` that the job's VARS do not use. DAGMan fixes PREPEND or
/// APPEND at each spelling's first use, while HTCondor treats all spellings as one name.
std::string unused_spelling(const DagSubmit& submit, std::string name) {
  const auto is_in = [&name](const std::vector<SubmitAssignment>& variables) {
    return std::ranges::count(variables, name, &SubmitAssignment::spelling) > 0;
  };
  for (unsigned count = 1; is_in(submit.prepended) || is_in(submit.appended); ++count) {
    name[name.size() - 1 - std::countr_zero(count) % 12] ^= 'a' - 'A';
    if (count == 1U << 12) {
      throw InputError("its VARS spell requirements in every way; keep one");
    }
  }
  return name;
}

std::string vars_line(const DagJob& job, std::string_view place, std::string_view name,
                      std::string_view value) {
  return fmt::format("VARS {} {} {}=\"{}\"\n", dag_word(job.name.substr(job.scope.size())), place,
                     name, escaped(value, "\"\\", "\\"));
}

/// Returns VARS lines that add `host` to requirements that only HTCondor can work out, by way of
/// $(requirements). A macro may refer to itself only once it is set, so a PREPEND line sets it.
std::string late_tie(const DagJob& job, const DagSubmit& submit, std::string_view host) {
  const std::string placeholder = "\n";
  std::string own;
  for (const char letter : value_after(submit.appended, "requirements", placeholder)) {
    own += letter == placeholder.front() ? "$(requirements:true)" : std::string(1, letter);
  }
  const std::string first = unused_spelling(submit, "Requirements");
  DagSubmit with_first = submit;
  with_first.prepended.push_back({.spelling = first});
  return vars_line(job, "PREPEND", first, value_after(submit.prepended, "requirements", "true")) +
         vars_line(job, "APPEND", unused_spelling(with_first, "requirements"),
                   fmt::format("({}) && {}", own, host));
}

/// Returns the VARS lines that add `host` to the job's own requirements.
std::string tie(const DagJob& job, const DagSubmit& submit, const SubmitMacros& macros,
                const std::string& host) {
  // If the job sets +Requirements, that overrides `requirements`.
  const bool is_forced = macros.all().contains("my.requirements");
  if (submit.description == nullptr || !submit.description->other_line.empty() ||
      submit.description->queues.size() > 1) {
    if (is_forced) {
      throw InputError(
          "its +Requirements cannot be extended where the submit description is missing, or has "
          "an if, an include or several queues; write requirements instead");
    }
    return late_tie(job, submit, host);
  }
  const auto own = macros.all().find(is_forced ? "my.requirements" : "requirements");
  const bool has_own = own != macros.all().end() && !own->second.empty();
  // DAGMan treats +Requirements as the spelling My.Requirements.
  DagSubmit spelt = submit;
  spelt.prepended.push_back({.spelling = is_forced ? "My.Requirements" : ""});
  return vars_line(job, "APPEND",
                   unused_spelling(spelt, is_forced ? "My.Requirements" : "requirements"),
                   has_own ? fmt::format("({}) && {}", own->second, host) : host);
}

/// Counts the jobs that share a warning, and remembers the first.
struct CountedWarning {
  std::string first{};
  std::int64_t count = 0;

  void add(const std::string& text) { first = count++ == 0 ? text : first; }
  void report(const ExportRequest& request, std::string_view start) const {
    if (count > 0) {
      request.warn(fmt::format("{}: {}{}", start, first, and_more(count)));
    }
  }
};

class Ties {
 public:
  explicit Ties(const ExportRequest& request)
      : request_(request), is_constrained_(who_is_constrained(request)) {}

  /// Returns the lines that tie the job to its host, to append to the job's own DAG or splice.
  std::string lines_for(EntityIndex entity, const DagJob& job, const DagSubmit& submit) {
    if (job.is_noop || job.is_done) {
      return "";
    }
    const SubmitMacros macros = submit.macros();
    if (const std::string obstacle = obstacle_to_tie(job, macros); !obstacle.empty()) {
      if (is_constrained_[entity]) {
        throw InputError(fmt::format("it {}; remove its constraints", obstacle));
      }
      untied_.add(in_quotes(job.name) + " " + obstacle);
      return "";
    }
    if (has_gpus_ && macros.request().resources.gpus > 0 &&
        !request_.machine.offers(request_.plan.node_of[entity], "gpu")) {
      throw InputError(
          "it requests a GPU, which its planned node lacks; plan again with --constraints, and gpu "
          "under its needs");
    }
    if (submit.description == nullptr) {
      unseen_.add(printable(submit.file.native()));
    }
    return tie(job, submit, macros, host_requirement(request_, entity));
  }

  void report() const {
    untied_.report(request_, "not tied to a host");
    unseen_.report(request_, "a submit file does not exist yet, but its job is tied all the same");
  }

 private:
  const ExportRequest& request_;
  std::vector<bool> is_constrained_;
  /// Whether any node lists a GPU. If none does, the machine may simply not mention its GPUs.
  bool has_gpus_ =
      std::ranges::any_of(std::views::iota(0, request_.machine.node_count()),
                          [this](NodeId node) { return request_.machine.offers(node, "gpu"); });
  CountedWarning untied_;
  CountedWarning unseen_;
};

}  // namespace

Export tied_dag(const ExportRequest& request) {
  const Dag& dag = *request.jobs.dag;
  const DagSubmits submits(dag, {.encoding = request.options.reading.encoding});
  DagCopy copy{.origin = origin_of(dag)};
  Ties ties(request);
  for (EntityIndex entity = 0; entity < std::ssize(dag.jobs); ++entity) {
    const DagJob& job = dag.jobs[entity];
    try {
      std::string& ending = copy.endings[job.scope];
      ending += ending.empty() ? "\n# Added by kinplace export: the planned hosts.\n" : "";
      ending += ties.lines_for(entity, job, submits[entity]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: cannot tie {} to its host: {}", dag.files[0],
                                   in_quotes(job.name), error.what()));
    }
  }
  Export result = copy_dag(copy, request);
  ties.report();
  return result;
}

}  // namespace kinplace::app
