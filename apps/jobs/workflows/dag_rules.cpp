#include <algorithm>
#include <charconv>
#include <map>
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

/// The statements that begin with the name of a job, and those that only make DAGMan report.
constexpr std::string_view job_statements =
    "retry priority done script category abort_dag_on pre_skip";
constexpr std::string_view report_statements = "dot jobstate_log node_status_file save_point_file";

std::string as_dagman_spells(std::string_view keyword) {
  std::string text(keyword);
  for (char& letter : text) {
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return text;
}

void require_plain_dag(const Dag& dag, const ReadOptions& options) {
  std::set<std::string> features;
  std::set<std::string> reports;
  int finals = 0;
  for (const DagJob& job : dag.jobs) {
    if (job.kind == DagVerb::service || job.kind == DagVerb::provisioner) {
      features.emplace(job.kind == DagVerb::service ? "SERVICE" : "PROVISIONER");
    } else if (job.kind == DagVerb::final && (++finals > 1 || !job.scope.empty())) {
      throw InputError(fmt::format("{}: a DAG has at most one FINAL, and a splice none; remove {}",
                                   dag.files[0], in_quotes(job.name)));
    }
  }
  for (const DagStatement& statement : dag.statements) {
    const std::string& keyword = statement.keyword;
    std::string_view rest = statement.rest;
    const std::string first = lower_case(take_word(rest));
    if (keyword == "script" && is_among(first, "hold defer debug")) {
      features.insert(as_dagman_spells("script " + first));
    } else if (!is_among(keyword, job_statements) && !is_among(keyword, "vars maxjobs")) {
      (is_among(keyword, report_statements) ? reports : features).insert(as_dagman_spells(keyword));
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
  if (!reports.empty()) {
    warn(options, fmt::format("{}: no file is written for {}; --journal and --trace record a run",
                              dag.files[0], fmt::join(reports, ", ")));
  }
}

std::optional<int> parse_integer(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Parses the text after the job's name, and returns an error message or "". So do the next ones.
std::string read_retry(std::string_view rest, JobTraits& traits) {
  traits.retries = parse_integer(take_word(rest));
  const bool has_status = lower_case(take_word(rest)) == "unless-exit";
  traits.no_retry_status = parse_integer(take_word(rest));
  return traits.retries.value_or(-1) < 0 || has_status != traits.no_retry_status.has_value()
             ? "RETRY takes a job and a count, and then perhaps UNLESS-EXIT and a status"
             : "";
}

std::string read_priority(std::string_view rest, JobTraits& traits) {
  const std::optional<int> priority = parse_integer(take_word(rest));
  traits.precedence.priority = priority.value_or(0);
  return priority ? "" : "PRIORITY takes a job and a whole number";
}

std::string read_abort(std::string_view rest, JobTraits& traits) {
  traits.abort_status = parse_integer(take_word(rest));
  const std::string next = lower_case(take_word(rest));
  const std::optional<int> result =
      next == "return" ? parse_integer(take_word(rest)) : traits.abort_status;
  traits.status_after_abort = result.value_or(0);
  return traits.abort_status >= 0 && result && (next.empty() || next == "return" || next[0] == '#')
             ? ""
             : "ABORT-DAG-ON takes a job and a status of 0 or more, and then perhaps RETURN and "
               "another";
}

std::string read_skip(std::string_view rest, JobTraits& traits) {
  traits.skip_status = parse_integer(take_word(rest));
  return traits.skip_status > 0 ? "" : "PRE_SKIP takes a job and a status above 0";
}

/// A name that starts with + is the same category in all splices.
std::string category_named(std::string_view name, const DagStatement& statement) {
  return (name.starts_with('+') ? "" : statement.scope) + std::string(name);
}

std::string read_category(std::string_view rest, const DagStatement& statement, DagRules& rules) {
  const std::string_view name = take_word(rest);
  rules.category = category_named(name, statement);
  return name.empty() ? "CATEGORY takes a job and a name" : "";
}

std::string read_script(std::string_view rest, const std::string& when, DagRules& rules) {
  const std::vector<std::string_view> words = split_words(rest);
  if (words.empty() || !is_among(when, "pre post")) {
    return "SCRIPT takes PRE or POST, a job, and a program with its arguments";
  }
  for (const std::string_view word : words) {
    const std::string name = lower_case(word);
    if (word.starts_with('$') &&
        !is_among(name, "$job $node $retry $max_retries $dag_status $failed_count") &&
        !(when == "post" && is_among(name, "$return $pre_script_return"))) {
      return fmt::format("{} is not supported in this SCRIPT; remove it", abridged(word));
    }
  }
  (when == "pre" ? rules.pre_script : rules.post_script).assign(words.begin(), words.end());
  return "";
}

/// Gives the jobs the limits of their categories. A DAG's MAXJOBS overrides that of its splices.
void read_limits(const Dag& dag, const DagNames& names, std::vector<DagRules>& rules) {
  struct Limit {
    std::ptrdiff_t depth;
    int number;
    int jobs;
  };
  std::map<std::string, Limit> limits;
  for (int number = 0; const DagStatement& statement : dag.statements) {
    if (statement.keyword != "maxjobs") {
      continue;
    }
    std::string_view rest = statement.rest;
    const std::string name = category_named(take_word(rest), statement);
    const Limit limit{std::ranges::count(statement.scope, '+'), number++,
                      parse_integer(take_word(rest)).value_or(0)};
    if (limit.jobs < 1) {
      names.refuse(statement, "MAXJOBS takes a category and a count of 1 or more");
    }
    Limit& kept = limits.try_emplace(name, limit).first->second;
    kept = limit.depth <= kept.depth ? limit : kept;
  }
  for (DagRules& own : rules) {
    if (const auto limit = limits.find(own.category); limit != limits.end()) {
      own.traits.precedence.category = limit->second.number;
      own.traits.precedence.category_limit = limit->second.jobs;
    }
  }
}

/// Passes the text after the job's name to the statement's parser.
std::string read_rule(std::string_view rest, const DagStatement& statement, const std::string& when,
                      DagRules& rules) {
  const std::string& keyword = statement.keyword;
  JobTraits& traits = rules.traits;
  traits.is_done = traits.is_done || keyword == "done";
  return keyword == "retry"          ? read_retry(rest, traits)
         : keyword == "priority"     ? read_priority(rest, traits)
         : keyword == "abort_dag_on" ? read_abort(rest, traits)
         : keyword == "pre_skip"     ? read_skip(rest, traits)
         : keyword == "category"     ? read_category(rest, statement, rules)
         : keyword == "script"       ? read_script(rest, when, rules)
                                     : "";
}

void read_job_statement(const DagStatement& statement, const DagNames& names,
                        std::vector<DagRules>& rules) {
  std::string_view rest = statement.rest;
  const std::string when = statement.keyword == "script" ? lower_case(take_word(rest)) : "";
  for (const EntityIndex job : names.find(statement, take_word(rest))) {
    if (const std::string fault = read_rule(rest, statement, when, rules[job]); !fault.empty()) {
      names.refuse(statement, fault);
    }
  }
}

}  // namespace

std::vector<DagRules> read_dag_rules(const Dag& dag, const ReadOptions& options) {
  require_plain_dag(dag, options);
  std::vector<DagRules> rules;
  rules.reserve(dag.jobs.size());
  for (const DagJob& job : dag.jobs) {
    rules.push_back(
        {.traits = {.precedence = {.is_final = job.kind == DagVerb::final}, .is_done = job.is_done},
         .is_subdag = job.kind == DagVerb::subdag});
    if (rules.back().is_subdag) {
      rules.back().traits.retries = 0;  // --retries applies to the jobs within it.
    }
  }
  const DagNames names(dag);
  for (const DagStatement& statement : dag.statements) {
    if (is_among(statement.keyword, job_statements)) {
      read_job_statement(statement, names, rules);
    }
  }
  read_limits(dag, names, rules);
  for (DagRules& own : rules) {
    if (own.pre_script.empty()) {
      own.traits.skip_status.reset();
    }
  }
  return rules;
}

}  // namespace kinplace::app
