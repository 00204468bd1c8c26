#include "common/submit/dag_submits.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::app {
namespace {

bool is_all_nodes(std::string_view name) {
  return lower_case(name) == "all_nodes";
}

/// Returns whether a statement is for ALL_NODES, which in SCRIPT follows the word PRE or POST.
bool is_for_all_nodes(std::string_view rest) {
  const std::string_view first = take_word(rest);
  return is_all_nodes(first) || is_all_nodes(take_word(rest));
}

/// Removes name="value" from the start of `text` and returns it, or nullopt if it is malformed.
std::optional<SubmitAssignment> take_variable(std::string_view& text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = trimmed(text.substr(0, equals));
  if (equals == std::string_view::npos || split_words(name).size() != 1) {
    return std::nullopt;
  }
  SubmitAssignment variable{.name = submit_name(name), .spelling = std::string(name)};
  text = trimmed(text.substr(equals + 1));
  for (std::size_t at = 1; text.starts_with('"') && at < text.size(); ++at) {
    if (text[at] == '"') {
      text = trimmed(text.substr(at + 1));
      return variable;
    }
    if (text.substr(at, 2) == "\\\"" || text.substr(at, 2) == "\\\\") {
      ++at;
    }
    variable.value += text[at];
  }
  return std::nullopt;
}

/// Sets a variable as DAGMan does: a spelling that is set again keeps its first position.
void set_variable(DagSubmit& submit, const SubmitAssignment& variable, bool is_appended) {
  for (std::vector<SubmitAssignment>* list : {&submit.prepended, &submit.appended}) {
    if (const auto first = std::ranges::find(*list, variable.spelling, &SubmitAssignment::spelling);
        first != list->end()) {
      first->value = variable.value;
      return;
    }
  }
  (is_appended ? submit.appended : submit.prepended).push_back(variable);
}

}  // namespace

SubmitDescription read_submit_file(const std::filesystem::path& path, const ReadOptions& options) {
  return parse_submit_description(read_whole_bytes(InputFile(path == "-" ? "./-" : path, options)));
}

SubmitMacros DagSubmit::macros(SubmitMacros given) const {
  const auto set = [&given](const std::vector<SubmitAssignment>& assignments) {
    for (const SubmitAssignment& assignment : assignments) {
      given.set(assignment);
    }
  };
  set(prepended);
  if (description != nullptr) {
    set(description->assignments);
  }
  set(appended);
  return given;
}

DagNames::DagNames(const Dag& dag) : dag_(dag) {
  double given = 0;
  for (EntityIndex job = 0; job < std::ssize(dag.jobs); ++job) {
    job_named_.emplace(dag.jobs[job].name, job);
    given += static_cast<double>(dag.jobs[job].name.size());
    if (dag.jobs[job].takes_links()) {
      jobs_in_scope_[dag.jobs[job].scope].push_back(job);
    }
  }
  double written_out = 0;
  for (const DagStatement& statement : dag.statements) {
    const auto bytes = static_cast<double>(statement.rest.size());
    given += bytes;
    if (is_for_all_nodes(statement.rest)) {
      written_out += bytes * static_cast<double>(jobs_in_scope_[statement.scope].size());
    }
    if (!max_written_out.allows(written_out, given)) {
      refuse(statement, fmt::format("with ALL_NODES written out, the DAG has {}; move what all "
                                    "jobs share to their submit file",
                                    past(max_written_out)));
    }
  }
}

std::vector<EntityIndex> DagNames::find(const DagStatement& statement,
                                        std::string_view name) const {
  if (is_all_nodes(name)) {
    const auto jobs = jobs_in_scope_.find(statement.scope);
    return jobs == jobs_in_scope_.end() ? std::vector<EntityIndex>() : jobs->second;
  }
  const auto found = job_named_.find(statement.scope + std::string(name));
  if (found == job_named_.end()) {
    refuse(statement,
           fmt::format("no job is named {}; names must match letter for letter", in_quotes(name)));
  }
  return {found->second};
}

void DagNames::refuse(const DagStatement& statement, std::string_view cause) const {
  refuse_line(dag_.files[statement.file], statement.line, cause);
}

DagSubmits::DagSubmits(const Dag& dag, const ReadOptions& options) {
  for (const DagJob& job : dag.jobs) {
    try {
      submits_.push_back(find_submit(dag, job, options));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: the submit file of {}: {}", dag.files[0],
                                   in_quotes(job.name), error.what()));
    }
  }
  const DagNames names(dag);
  for (const DagStatement& statement : dag.statements) {
    if (statement.keyword == "vars") {
      read_variables(statement, names);
    }
  }
}

DagSubmit DagSubmits::find_submit(const Dag& dag, const DagJob& job, const ReadOptions& options) {
  DagSubmit submit{.folder = dag.base_folder / job.directory};
  if (job.is_noop) {
    return submit;
  }
  auto named = dag.descriptions.find(job.scope + job.file);
  named = named != dag.descriptions.end() ? named : dag.descriptions.find(job.file);
  if (job.kind != DagVerb::subdag && (job.file.empty() || named != dag.descriptions.end())) {
    submit.description = parsed(job.file.empty() ? job.description : named->second);
    return submit;
  }
  const std::filesystem::path below = std::filesystem::path(job.directory) / job.file;
  submit.folder = folder_with(below, dag.base_folder) / job.directory;
  submit.file = submit.folder / job.file;
  std::error_code error;
  if (job.kind != DagVerb::subdag && std::filesystem::exists(submit.file, error)) {
    const auto [known, is_new] = by_file_.try_emplace(submit.file.native());
    if (is_new) {
      known->second = read_submit_file(submit.file, options);
    }
    submit.description = &known->second;
  }
  return submit;
}

const SubmitDescription* DagSubmits::parsed(const std::string& text) {
  const auto [place, is_new] = by_text_.try_emplace(text);
  if (is_new) {
    place->second = parse_submit_description(text);
  }
  return &place->second;
}

void DagSubmits::read_variables(const DagStatement& statement, const DagNames& names) {
  std::string_view rest = statement.rest;
  const std::vector<EntityIndex> jobs = names.find(statement, take_word(rest));
  std::string_view after = rest;
  const std::string place = lower_case(take_word(after));
  const bool is_placed = is_among(place, "prepend append") && !trimmed(after).starts_with('=');
  for (rest = trimmed(is_placed ? after : rest); !rest.empty() && !rest.starts_with('#');) {
    const std::optional<SubmitAssignment> variable = take_variable(rest);
    if (!variable) {
      names.refuse(statement, R"(VARS takes a job and then pairs such as name="value")");
    }
    for (const EntityIndex job : jobs) {
      set_variable(submits_[job], *variable, is_placed && place == "append");
    }
  }
}

}  // namespace kinplace::app
