#include "reduce.hpp"

#include <algorithm>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"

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
  if (files.output) {
    std::vector<std::filesystem::path> inputs = call.input.files();
    inputs.insert(inputs.end(),
                  {call.plan.value_or(""), files.values.value_or(""), files.times.value_or("")});
    require_usable_output(*files.output, inputs, call.flags.json);
  }
}

/// A plan file does not state its node count. The planner leaves no node empty that it could fill,
/// so the count is that of the highest node.
Plan read_plan_for_ranks(const ReduceCall& call, const Hierarchy& hierarchy, const Rank& rank) {
  Plan plan = read_plan(*call.plan, hierarchy, Machine::uniform(rank.count),
                        rank.console.read_options(call.flags.options.threads));
  const NodeId nodes = plan.node_of.empty() ? 0 : std::ranges::max(plan.node_of) + 1;
  if (nodes < std::min(rank.count, hierarchy.entity_count())) {
    throw InputError(fmt::format(
        "{}: the plan is for {}, but there are {} ranks; run with -n {}, or leave out --plan",
        call.plan->native(), counted(nodes, "node", "nodes"), rank.count, nodes));
  }
  return plan;
}

/// What rank 0 alone holds.
struct Planned {
  Hierarchy hierarchy;
  Plan plan;
  Score score;
};

Planned read_and_plan(const ReduceCall& call, const Rank& rank, Phases& phases) {
  const PlanOptions& options = call.flags.options;
  const Machine machine = Machine::uniform(rank.count);
  Hierarchy hierarchy =
      phases.run("read", [&] { return read_input(call.input, rank.console, options.threads); });
  if (hierarchy.family_count() == 0 || !hierarchy.parent(0)) {
    rank.console.warn(
        fmt::format("{}: no entity has a parent, so the result has no rows", call.input.path));
  }
  Plan plan = phases.run("plan", [&] {
    return call.plan ? read_plan_for_ranks(call, hierarchy, rank)
                     : make_plan(hierarchy, machine, options);
  });
  Score score = phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  enforce_limits(score, call.flags.strict, rank.console);
  return {std::move(hierarchy), std::move(plan), std::move(score)};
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

void print_summary(const ReduceCall& call, const Rank& rank, const Planned& planned,
                   const Choice& choice, const ReduceReport& report, const Phases& phases) {
  const char* device = choice.device.kind() == DeviceKind::cuda ? "cuda" : "cpu";
  Summary summary;
  summary.add_score(planned.hierarchy, Machine::uniform(rank.count), call.flags.options.objective,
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
  if (output && is_standard_output(*output)) {
    rank.console.note(summary.render(false));
  } else {
    print(summary.render(call.flags.json));
  }
}

}  // namespace

void run_reduce(const ReduceCall& call, const Rank& rank) {
  on_root(rank, [&] { check_paths(call); });
  const Choice choice = choose_device(call);

  Phases phases(rank.voice());
  std::optional<Planned> planned;
  on_root(rank, [&] { planned = read_and_plan(call, rank, phases); });

  ReduceFiles files = call.files;
  files.device = choice.device;
  const ReduceReport report = reduce_in_phases(std::move(files), planned, phases);
  on_root(rank, [&] { print_summary(call, rank, *planned, choice, report, phases); });
}

}  // namespace kinplace::app
