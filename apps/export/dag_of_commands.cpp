#include <algorithm>
#include <cmath>
#include <string_view>

#include <fmt/format.h>

#include "export/dag_parts.hpp"
#include "export/quoting.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// Returns a unique job name, with %XX for characters that DAGMan or a file name cannot hold.
std::string job_name(const Hierarchy& hierarchy, EntityIndex entity) {
  constexpr std::size_t longest = 160;
  const std::string_view given = hierarchy.name(entity);
  const bool is_keyword = is_among(lower_case(given), "parent child all_nodes");
  std::string name;
  for (const char& letter : given.substr(0, longest + 1)) {
    const bool is_plain = is_plain_word({&letter, 1}, "_") || (letter == '-' && !name.empty());
    name += is_plain && !(is_keyword && name.empty())
                ? std::string(1, letter)
                : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return name.size() <= longest ? name : fmt::format("{}%%{}", name.substr(0, longest), entity);
}

/// Quotes one word for a submit description's `arguments`, in the double-quoted syntax.
std::string argument_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : escaped(escaped(text, "'", "'"), "\"", "\"")) {
    word += letter == '$' ? "$(DOLLAR)" : std::string(1, letter);
  }
  return word + "'";
}

/// Returns the arguments that make /bin/sh run `line`, in bash where the host has one.
std::string sh_arguments(std::string_view line) {
  // An argument can hold no line feed, and HTCondor replaces $$(...) when the job starts.
  const bool is_plain =
      std::ranges::none_of(line, is_control) && line.find("$$") == std::string_view::npos;
  std::string encoded;
  for (const char letter : line) {
    encoded += !is_plain && (is_control(letter) || letter == '$' || letter == '\\')
                   ? fmt::format("\\0{:03o}", int{letter})
                   : std::string(1, letter);
  }
  const std::string start = fmt::format(R"sh(exec "$(command -v bash || echo /bin/sh)" -c "{}")sh",
                                        is_plain ? "$0" : R"sh($(printf %b "$0"))sh");
  return fmt::format("-c {} {}", argument_word(start), argument_word(encoded));
}

/// Returns a job's submit description. File transfer is off, since jobs use the working folder.
std::string job_description(const ExportRequest& request, EntityIndex job, std::string_view name,
                            const Resources& demand) {
  const Hierarchy& hierarchy = request.hierarchy;
  const std::string line = fmt::format(
      "export KINPLACE_ID={} KINPLACE_NODE={}; {}", sh_word(hierarchy.name(job)),
      sh_word(request.machine.node(request.plan.node_of[job]).name), request.jobs.commands[job]);
  std::string text = fmt::format(R"(  executable = /bin/sh
  arguments = "{0}"
  transfer_executable = false
  should_transfer_files = no
  getenv = HOME, PATH
  output = job-{1}.out
  error = job-{1}.err
  requirements = {2}
)",
                                 sh_arguments(line), name, host_requirement(request, job));
  const auto add = [&text](std::string_view command, auto amount) {
    text += amount > 0 ? fmt::format("  {} = {}\n", command, amount) : "";
  };
  add("request_cpus", demand.cpus);
  add("request_memory", (demand.memory + (1 << 20) - 1) >> 20);
  add("request_gpus", demand.gpus);
  add("allowed_execute_duration",
      request.jobs.requests.empty()
          ? 0
          : std::llround(std::ceil(std::min(request.jobs.requests[job].timeout, 1e9))));
  return text;
}

}  // namespace

std::string dag_of_commands(const ExportRequest& request) {
  const Hierarchy& hierarchy = request.hierarchy;
  const std::filesystem::path way = relative_path(submit_folder(request), "");
  const std::string directory = way.empty() ? "" : " DIR " + dag_word(way.native());
  const std::vector<Resources> demands = demands_of(hierarchy, request.jobs.requests);
  std::string text;
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    const std::string name = job_name(hierarchy, job);
    text += request.jobs.commands[job].empty()
                ? fmt::format("JOB {} /dev/null NOOP\n", name)
                : fmt::format("JOB {} {{\n{}}}{}\n", name,
                              job_description(request, job, name, demands[job]), directory);
  }
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    if (const auto parent = hierarchy.parent(family)) {
      text += fmt::format("PARENT {} CHILD", job_name(hierarchy, *parent));
      for (const EntityIndex child : hierarchy.children(family)) {
        text += " " + job_name(hierarchy, child);
      }
      text += '\n';
    }
  }
  return text;
}

}  // namespace kinplace::app
