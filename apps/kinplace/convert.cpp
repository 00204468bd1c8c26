#include "convert.hpp"

#include <cstdint>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"

namespace kinplace::app {
namespace {

constexpr const char* footer = R"(Examples:
  kinplace convert workflow.dag -o workflow.csv
  du -ak src | kinplace convert - -o src.graphml.gz
  kinplace convert cells.csv -o cells.graph --lossy

Where the format cannot hold all of the hierarchy, nothing is written, and the error names what
would be lost. What a hierarchy has no use for, such as colours, is named in a warning.)";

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

}  // namespace

const CLI::App* add_convert_command(CLI::App& program, ConvertCall& call) {
  CLI::App& command = *program.add_subcommand("convert", "Write a hierarchy in another format");
  add_input_flags(command, call.input);
  call.input.layout.name_unused = true;
  command
      .add_option("-o,--output", call.output, "Where to write; .gz or .xz at its end compresses")
      ->type_name("FILE")
      ->required();
  command.add_option("--to", call.options.format, "The format, where FILE's name does not tell it")
      ->type_name("csv|dot|graphml|metis|hmetis");
  command.add_flag("--lossy", call.options.lossy, "Write what the format can hold, and warn");
  command.add_flag("--json", call.json, "Print one JSON object instead of the summary");
  return command.footer(footer);
}

void run_convert(const ConvertCall& call, Console& console) {
  require_usable_output(call.output, call.input.files(), call.json);
  const bool is_stdout_taken = is_standard_output(call.output);
  WriteOptions options = call.options;
  options.on_warning = [&console](const std::string& warning) { console.warn(warning); };

  Phases phases(&console);
  const Hierarchy hierarchy =
      phases.run("read", [&] { return read_input(call.input, console, 0); });
  phases.run("write", [&] { write_hierarchy(call.output, hierarchy, options); });

  Summary summary;
  add_counts(hierarchy, summary);
  summary.add_times(phases.times());
  summary.add_line("written", call.output);
  if (is_stdout_taken) {
    console.note(summary.render(false));
  } else {
    print(summary.render(call.json));
  }
}

}  // namespace kinplace::app
