#include "reduce.hpp"

#include <algorithm>
#include <exception>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "hosts.hpp"

namespace kinplace::app {
namespace {

/// Collective. Runs `work` on rank 0. If it throws, all ranks do, and rank 0 keeps its own error.
void on_root(const Rank& rank, const std::function<void()>& work) {
  std::exception_ptr own;
  try {
    collectively(MPI_COMM_WORLD, [&] {
      try {
        if (rank.is_root()) {
          work();
        }
      } catch (...) {
        own = std::current_exception();
        throw;
      }
    });
  } catch (...) {
    std::rethrow_exception(own ? own : std::current_exception());
  }
}

struct Choice {
  Device device;
  std::string remark{};
};

/// Collective.
Choice choose_device(const ReduceCall& call) {
  const int threads = call.flags.options.threads;
  if (call.device == DeviceKind::cpu) {
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cpu, threads)};
  }
  try {
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cuda), call.device ? "" : "; chosen by auto"};
  } catch (const DeviceError& error) {
    if (call.device) {
      throw InputError(fmt::format("--device cuda: {}", error.what()));
    }
    // The cause comes first in the message; what follows is advice for those who asked for a GPU.
    const std::string_view message = error.what();
    return {rank_device(MPI_COMM_WORLD, DeviceKind::cpu, threads),
            fmt::format("; chosen by auto: {}", message.substr(0, message.find(';')))};
  }
}

void check_paths(const ReduceCall& call) {
  const ReduceFiles& files = call.files;
  const Files inputs = call.input.files({call.machine.path.value_or(""), call.plan.value_or(""),
                                         files.values.value_or(""), files.times.value_or("")});
  require_usable_inputs(inputs);
  if (files.output) {
    require_usable_output(*files.output, inputs, call.flags.json);
  }
}

Machine machine_for_ranks(const MachineFlags& flags, const Rank& rank) {
  if (!flags.path && flags.nodes == 0) {
    return Machine::uniform(rank.count);
  }
  Machine machine = machine_of(flags, rank.console);
  const NodeId nodes = machine.node_count();
  if (nodes != rank.count) {
    throw InputError(
        fmt::format("the machine has {}, but the job has {}; node i is rank i, so run with -n {}",
                    counted(nodes, "node", "nodes"), counted(rank.count, "rank", "ranks"), nodes));
  }
  return machine;
}

/// What rank 0 alone holds.
struct Planned {
  Machine machine;
  Hierarchy hierarchy;
  Plan plan{};
  Score score{};
};

/// A plan file does not state its node count, so that is taken from its highest node. The last
/// nodes may be empty only where the planner cannot fill that many either, as under pins.
Plan read_plan_for_ranks(const ReduceCall& call, const Planned& planned, const Rank& rank) {
  PlanOptions options = call.flags.options;
  Plan plan = read_plan(*call.plan, planned.hierarchy, planned.machine,
                        rank.console.read_options(options.threads));
  const NodeId nodes = plan.node_of.empty() ? 0 : std::ranges::max(plan.node_of) + 1;
  if (nodes >= std::min(rank.count, planned.hierarchy.entity_count())) {
    return plan;
  }
  options.effort = Effort::fast;
  const Plan own = make_plan(planned.hierarchy, planned.machine, options);
  if (nodes < std::ssize(std::set(own.node_of.begin(), own.node_of.end()))) {
    throw InputError(fmt::format(
        "{}: the plan is for {}, but there are {} ranks; run with -n {}, or leave out --plan",
        call.plan->native(), counted(nodes, "node", "nodes"), rank.count, nodes));
  }
  return plan;
}

Planned read_and_plan(const ReduceCall& call, const Rank& rank, Phases& phases) {
  const PlanOptions& options = call.flags.options;
  Planned planned = phases.run("read", [&] {
    return Planned{machine_for_ranks(call.machine, rank),
                   read_input(call.input, rank.console, options.threads)};
  });
  const Hierarchy& hierarchy = planned.hierarchy;
  if (hierarchy.family_count() == 0 || !hierarchy.parent(0)) {
    rank.console.warn(
        fmt::format("{}: no entity has a parent, so the result has no rows", call.input.path));
  }
  planned.plan = phases.run("plan", [&] {
    return call.plan ? read_plan_for_ranks(call, planned, rank)
                     : make_plan(hierarchy, planned.machine, options);
  });
  planned.score = phases.run(
      "score", [&] { return score_plan(hierarchy, planned.machine, planned.plan, options); });
  enforce_verdict(planned.score, call.flags.strict, rank.console);
  return planned;
}

/// Collective.
ReduceReport reduce_in_phases(ReduceFiles files, const std::optional<Planned>& planned,
                              Phases& phases) {
  std::optional<Phases::Running> running;
  files.on_step = [&](std::string_view step) { running.emplace(phases, std::string(step)); };
  return reduce_files(MPI_COMM_WORLD, planned ? &planned->hierarchy : nullptr,
                      planned ? &planned->plan : nullptr, files);
}

/// The phases, with the step `reduce` told as its two parts.
std::vector<PhaseTime> phase_times(const Phases& phases, const ReduceReport& report) {
  std::vector<PhaseTime> times = phases.times();
  const auto step = std::ranges::find(times, "reduce", &PhaseTime::name);
  *step = {"exchange", report.exchange_seconds};
  times.insert(step, {"compute", report.compute_seconds});
  return times;
}

std::string describe_total(std::span<const double> total) {
  constexpr std::size_t shown = 3;
  if (total.size() <= shown + 1) {
    return fmt::format("{}", fmt::join(total, ", "));
  }
  return fmt::format("{} and {} more", fmt::join(total.first(shown), ", "), total.size() - shown);
}

Summary summarise(const ReduceCall& call, const Rank& rank, const Planned& planned,
                  const Choice& choice, const ReduceReport& report, const Phases& phases) {
  const char* device = choice.device.kind() == DeviceKind::cuda ? "cuda" : "cpu";
  Summary summary;
  summary.add_score(planned.hierarchy, planned.machine, call.flags.options.objective,
                    planned.score);
  summary.add_count("ranks", rank.count);
  summary.add_text("device", device);
  summary.add_numbers("total", report.total);
  summary.add_count("partials_sent", report.partials_sent);
  summary.add_line("device",
                   fmt::format("{} ({}){}", device, choice.device.description(), choice.remark));
  summary.add_line(
      "sent", fmt::format("{} between {}", counted(report.partials_sent, "partial", "partials"),
                          counted(rank.count, "rank", "ranks")));
  summary.add_line("total", describe_total(report.total));
  summary.add_times(phase_times(phases, report));
  const auto& output = call.files.output;
  summary.add_line("result", output ? output->native() : "not saved; add -o RESULT.csv");
  return summary;
}

}  // namespace

void run_reduce(const ReduceCall& call, const Rank& rank) {
  on_root(rank, [&] { check_paths(call); });
  const SummaryPrinter printer(rank.console, call.flags.json, call.files.output);
  const Choice choice = choose_device(call);

  Phases phases(rank.voice());
  std::optional<Planned> planned;
  on_root(rank, [&] { planned = read_and_plan(call, rank, phases); });
  warn_of_misplaced_ranks(planned ? &planned->machine : nullptr, rank);

  ReduceFiles files = call.files;
  files.device = choice.device;
  files.on_warning = [&](const std::string& text) { rank.console.warn(text); };
  const ReduceReport report = reduce_in_phases(std::move(files), planned, phases);
  on_root(rank, [&] { printer.print(summarise(call, rank, *planned, choice, report, phases)); });
}

}  // namespace kinplace::app
