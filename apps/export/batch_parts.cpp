#include "export/batch_parts.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "export/quoting.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

constexpr std::int64_t no_memory_limit = std::int64_t{1} << 62;

/// Returns the bytes that each node needs at one time. With jobs that is the largest job's memory,
/// since a rank runs one at a time and may take over any of them.
std::vector<std::int64_t> bytes_by_node(const ExportRequest& request) {
  std::vector<std::int64_t> bytes(request.hosts.size());
  if (!request.jobs.empty()) {
    std::ranges::fill(bytes, std::ranges::max(request.demands, {}, &Resources::memory).memory);
    return bytes;
  }
  for (const auto& [entity, constraints] : request.constraints) {
    bytes[request.plan.node_of[entity]] += constraints.memory;
  }
  return bytes;
}

/// If the machine lists no GPUs, gives each host as many as the largest job planned there needs.
void add_unlisted_gpus(const ExportRequest& request, std::vector<HostDemand>& demands) {
  if (std::ranges::any_of(demands, &HostDemand::gpus)) {
    return;
  }
  std::map<std::string_view, NodeId> first_node;
  for (EntityIndex job = 0; job < std::ssize(request.demands); ++job) {
    const NodeId node = request.plan.node_of[job];
    std::int64_t& gpus =
        demands[first_node.try_emplace(request.hosts[node], node).first->second].gpus;
    gpus = std::max<std::int64_t>(gpus, request.demands[job].gpus);
  }
}

}  // namespace

void HostDemand::add(const HostDemand& other) {
  ranks += other.ranks;
  gpus += other.gpus;
  memory += other.memory;
  memory_limit = std::min(memory_limit + other.memory_limit, no_memory_limit >> 20);
}

std::vector<HostDemand> demands_by_node(const ExportRequest& request) {
  constexpr std::int64_t mib_for_the_program = 256;
  const std::vector<std::int64_t> bytes = bytes_by_node(request);
  const bool needs_memory = std::ranges::max(bytes) > 0;
  std::vector<HostDemand> demands(bytes.size(), {.ranks = 1});
  for (NodeId node = 0; node < std::ssize(demands); ++node) {
    HostDemand& demand = demands[node];
    demand.gpus = request.machine.node(node).gpus;
    if (needs_memory) {
      const std::int64_t limit = request.machine.node(node).memory.value_or(no_memory_limit);
      demand.memory_limit = std::max<std::int64_t>(limit >> 20, 1);
      demand.memory = std::min((bytes[node] >> 20) + mib_for_the_program, demand.memory_limit);
    }
  }
  add_unlisted_gpus(request, demands);
  return demands;
}

std::string clock_time(std::int64_t seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string script_head(const ExportOptions& options, std::string_view directive) {
  // `module` is a function that login shells define.
  std::string head = options.modules.empty() ? "#!/bin/bash\n" : "#!/bin/bash -l\n";
  if (options.queue.empty()) {
    return head;
  }
  if (!is_plain_word(options.queue, "_.,:@-")) {
    throw InputError(
        fmt::format("the queue {} cannot stand in a directive; a queue's name is made of letters, "
                    "digits and _.,:@-",
                    in_quotes(options.queue)));
  }
  return fmt::format("{}{}{}\n", head, directive, options.queue);
}

std::string script_setup(const ExportOptions& options) {
  std::string text = "\n";
  for (const std::string& module : options.modules) {
    if (module.empty() || module.starts_with('-')) {
      throw InputError(fmt::format("{} is no module's name", in_quotes(module)));
    }
    text += fmt::format("module load {} || exit\n", bash_word(module));
  }
  return text +
         fmt::format("cd {} || exit\n\n", bash_word(std::filesystem::current_path().native()));
}

std::string ranks_files(const std::vector<std::string>& texts) {
  std::string code = R"(# Rank i runs node i of the plan.
ranks=$(mktemp -d) || exit
trap 'rm -rf "$ranks"' EXIT
)";
  for (std::size_t at = 0; at < texts.size(); ++at) {
    code +=
        fmt::format("cat >\"$ranks/{}\" <<'END OF RANKS' || exit\n{}END OF RANKS\n", at, texts[at]);
  }
  return code + "\n";
}

std::string command_line(const std::vector<std::string>& command) {
  if (command.empty() || command.front().empty() || command.front().starts_with('-')) {
    throw InputError("the command must start with the program that each rank runs");
  }
  std::string line;
  for (const std::string& word : command) {
    if (word == ":") {
      throw InputError(
          "srun and mpirun take the argument ':' for the start of a second program; put the "
          "command in a script of its own");
    }
    line += bash_word(word) + " ";
  }
  return line + "\"$@\"";
}

}  // namespace kinplace::app
