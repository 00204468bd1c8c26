#include "convert.hpp"

#include <cstdint>

#include <fmt/format.h>

#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"

namespace kinplace::app {
namespace {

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

void run_convert(const ConvertCall& call, Console& console) {
  require_usable_inputs(call.input.files());
  require_usable_output(call.output, call.input.files(), call.json);
  const SummaryPrinter printer(console, call.json, call.output);
  ReadOptions reading = read_options(call.input, console, 0, {call.output});
  reading.name_unused = true;
  WriteOptions options = call.options;
  options.on_warning = [&console](const std::string& warning) { console.warn(warning); };

  Phases phases(&console);
  const Hierarchy hierarchy = phases.run("read", [&] { return read_input(call.input, reading); });
  const std::int64_t marked_ids =
      phases.run("write", [&] { return write_hierarchy(call.output, hierarchy, options); });

  Summary summary;
  add_counts(hierarchy, summary);
  summary.add_times(phases.times());
  summary.add_marked_ids(marked_ids);
  summary.add_line("written", call.output);
  printer.print(summary);
}

}  // namespace kinplace::app
