#include <algorithm>
#include <cstdint>
#include <ranges>

#include <fmt/format.h>

#include "common/flags.hpp"
#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "plan/commands.hpp"

namespace kinplace::app {
namespace {

constexpr const char* convert_footer = R"(Examples:
  kinplace convert workflow.dag -o workflow.csv
  du -ak src | kinplace convert - -o src.graphml.gz
  kinplace convert cells.csv -o cells.graph --lossy

Where the format cannot hold all of the hierarchy, nothing is written, and the error names what
would be lost. What a hierarchy has no use for, such as colours, is named in a warning.)";

struct ConvertCall {
  InputFlags input{};
  std::string output{};
  WriteOptions options{};
  bool json = false;
};

void add_counts(const Hierarchy& hierarchy, Summary& summary) {
  std::int64_t links = 0;
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    links += hierarchy.parent(family) ? std::ssize(hierarchy.children(family)) : 0;
  }
  summary.add_line("hierarchy", fmt::format("{}, {}, {}",
                                            counted(hierarchy.entity_count(), "entity", "entities"),
                                            counted(hierarchy.family_count(), "family", "families"),
                                            counted(links, "link", "links")));
  summary.add_count("entities", hierarchy.entity_count());
  summary.add_count("families", hierarchy.family_count());
  summary.add_count("links", links);
}

void warn_of_assumed_weights(const Hierarchy& hierarchy, Console& console) {
  const auto is_assumed = [&](EntityIndex entity) {
    return std::ranges::any_of(std::views::iota(0, hierarchy.weight_count()), [&](int which) {
      return !hierarchy.has_weight(entity, which) && hierarchy.weight(entity, which) > 0;
    });
  };
  const auto count =
      std::ranges::count_if(std::views::iota(0, hierarchy.entity_count()), is_assumed);
  if (count > 0) {
    console.warn(
        fmt::format("the load of 1 that is assumed for {} with no weight is written as a weight, "
                    "so sums will count it",
                    counted(count, "entity", "entities")));
  }
}

ExitCode run_convert(const ConvertCall& call, Console& console) {
  require_usable_inputs(call.input.files());
  require_usable_output(call.output, call.input.files(), call.json);
  const SummaryPrinter printer(console, call.json, call.output);
  ReadOptions reading = read_options(call.input, console, 0, {call.output});
  reading.name_unused = true;
  WriteOptions options = call.options;
  options.on_warning = [&console](const std::string& warning) { console.warn(warning); };

  Phases phases(&console);
  const Hierarchy hierarchy = phases.run("read", [&] { return read_input(call.input, reading); });
  warn_of_assumed_weights(hierarchy, console);
  const std::int64_t marked_ids =
      phases.run("write", [&] { return write_hierarchy(call.output, hierarchy, options); });

  Summary summary;
  add_counts(hierarchy, summary);
  summary.add_times(phases.times());
  summary.add_marked_ids(marked_ids);
  summary.add_line("written", call.output);
  printer.print(summary);
  return exit_done;
}

}  // namespace

void add_convert_command(Program& program, Console& console) {
  Subcommand& command =
      program.add_command("convert", "Write a hierarchy in another format", convert_footer);
  const auto call = std::make_shared<ConvertCall>();
  add_input_flags(command, call->input);
  command
      .add_text("-o,--output", "FILE", call->output,
                "Where to write; .gz or .xz at its end compresses")
      .required();
  command.add_text("--to", "csv|dot|graphml|metis|hmetis", call->options.format,
                   "The format, where FILE's name does not tell it");
  add_raw_ids_flag(command, call->options.raw_ids);
  command.add_switch("--lossy", call->options.lossy, "Write what the format can hold, and warn");
  add_json_flag(command, call->json);
  command.run = [call, &console] { return run_convert(*call, console); };
}

}  // namespace kinplace::app
