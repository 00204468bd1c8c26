#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "common/submit/dag_submits.hpp"
#include "jobs/workflows/dagman.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

std::string as_dagman_spells(std::string_view keyword) {
  std::string text(keyword == "abort_dag_on" ? "abort-dag-on" : keyword);
  for (char& letter : text) {
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return text;
}

void require_plain_dag(const Dag& dag) {
  std::set<std::string> features;
  for (const DagJob& job : dag.jobs) {
    if (!job.takes_links()) {
      features.emplace(job.kind == DagVerb::final     ? "FINAL"
                       : job.kind == DagVerb::service ? "SERVICE"
                                                      : "PROVISIONER");
    }
  }
  for (const DagStatement& statement : dag.statements) {
    std::string_view rest = statement.rest;
    const std::string first = lower_case(take_word(rest));
    if (statement.keyword == "script" && is_among(first, "hold defer debug")) {
      features.insert(as_dagman_spells("script " + first));
    }
    // CATEGORY is accepted because it has no effect without MAXJOBS.
    if (!is_among(statement.keyword, "vars retry priority done script category")) {
      features.insert(as_dagman_spells(statement.keyword));
    }
  }
  if (dag.has_weak_links) {
    features.emplace("WEAK");
  }
  if (!features.empty()) {
    throw InputError(
        fmt::format("{}: {} cannot be honoured here; remove {}, or run the DAG with HTCondor",
                    dag.files[0], fmt::join(features, ", "), features.size() == 1 ? "it" : "them"));
  }
}

std::optional<int> parse_integer(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Parses the text after the job's name, and returns an error message or "". So do the next two.
std::string read_retry(std::string_view rest, JobTraits& traits) {
  traits.retries = parse_integer(take_word(rest));
  const bool has_status = lower_case(take_word(rest)) == "unless-exit";
  traits.final_status = parse_integer(take_word(rest));
  return traits.retries.value_or(-1) < 0 || has_status != traits.final_status.has_value()
             ? "RETRY takes a job and a count, and then perhaps UNLESS-EXIT and a status"
             : "";
}

std::string read_priority(std::string_view rest, JobTraits& traits) {
  const std::optional<int> priority = parse_integer(take_word(rest));
  traits.priority = priority.value_or(0);
  return priority ? "" : "PRIORITY takes a job and a whole number";
}

std::string read_script(std::string_view rest, const std::string& when, DagRules& rules) {
  const std::vector<std::string_view> words = split_words(rest);
  if (words.empty() || !is_among(when, "pre post")) {
    return "SCRIPT takes PRE or POST, a job, and a program with its arguments";
  }
  for (const std::string_view word : words) {
    const std::string name = lower_case(word);
    if (word.starts_with('$') && !is_among(name, "$job $node $retry $max_retries") &&
        !(when == "post" && is_among(name, "$return $pre_script_return"))) {
      return fmt::format("{} is not supported in this SCRIPT; remove it", abridged(word));
    }
  }
  (when == "pre" ? rules.pre_script : rules.post_script).assign(words.begin(), words.end());
  return "";
}

}  // namespace

std::vector<DagRules> read_dag_rules(const Dag& dag) {
  require_plain_dag(dag);
  std::vector<DagRules> rules;
  rules.reserve(dag.jobs.size());
  for (const DagJob& job : dag.jobs) {
    rules.push_back({.traits = {.is_done = job.is_done}, .is_subdag = job.kind == DagVerb::subdag});
    if (rules.back().is_subdag) {
      rules.back().traits.retries = 0;  // --retries applies to the jobs within it.
    }
  }
  const DagNames names(dag);
  for (const DagStatement& statement : dag.statements) {
    const std::string& keyword = statement.keyword;
    std::string_view rest = statement.rest;
    const std::string when = keyword == "script" ? lower_case(take_word(rest)) : "";
    for (const EntityIndex job : names.find(statement, take_word(rest))) {
      JobTraits& traits = rules[job].traits;
      traits.is_done = traits.is_done || keyword == "done";
      const std::string fault = keyword == "retry"      ? read_retry(rest, traits)
                                : keyword == "priority" ? read_priority(rest, traits)
                                : keyword == "script"   ? read_script(rest, when, rules[job])
                                                        : "";
      if (!fault.empty()) {
        names.refuse(statement, fault);
      }
    }
  }
  return rules;
}

}  // namespace kinplace::app
