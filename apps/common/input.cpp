#include "common/input.hpp"

#include <algorithm>

#include <kinplace/partition/errors.hpp>

#include "common/outputs.hpp"

namespace kinplace::app {

Files InputFlags::files(Files others) const {
  others.insert(others.begin(), {path, constraints.value_or(""), weights.value_or("")});
  return others;
}

void require_usable_inputs(const Files& inputs) {
  if (std::ranges::count(inputs, "-") > 1) {
    throw InputError("only one input can be - (standard input); give the others as files");
  }
}

ReadOptions read_options(const InputFlags& input, Console& console, int threads, Files outputs) {
  ReadOptions options = input.layout;
  options.on_warning = [&console](const std::string& warning) { console.warn(warning); };
  options.threads = threads;
  std::error_code error;
  std::erase_if(outputs,
                [&error](const auto& output) { return !std::filesystem::exists(output, error); });
  if (!outputs.empty()) {
    options.on_input = [outputs](const std::filesystem::path& file) {
      for (const std::filesystem::path& output : outputs) {
        require_other_file(output, file);
      }
    };
  }
  return options;
}

Hierarchy amended(Hierarchy hierarchy, const InputFlags& input, const ReadOptions& options) {
  if (input.constraints) {
    hierarchy = read_constraints(*input.constraints, hierarchy, options);
  }
  return input.weights ? read_weights(*input.weights, hierarchy, options) : hierarchy;
}

Hierarchy read_input(const InputFlags& input, const ReadOptions& options) {
  return amended(read_hierarchy(input.path, options), input, options);
}

Machine machine_of(const MachineFlags& flags, const ReadOptions& options) {
  return flags.path ? read_machine(*flags.path, options) : Machine::uniform(flags.nodes);
}

}  // namespace kinplace::app
