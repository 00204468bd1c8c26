#include "common/input.hpp"

#include <algorithm>

#include <kinplace/partition/errors.hpp>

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

ReadOptions input_options(const InputFlags& input, Console& console, int threads) {
  ReadOptions options = input.layout;
  options.on_warning = console.read_options(threads).on_warning;
  options.threads = threads;
  return options;
}

Hierarchy amended(Hierarchy hierarchy, const InputFlags& input, Console& console, int threads) {
  const ReadOptions options = console.read_options(threads);
  if (input.constraints) {
    hierarchy = read_constraints(*input.constraints, hierarchy, options);
  }
  return input.weights ? read_weights(*input.weights, hierarchy, options) : hierarchy;
}

Hierarchy read_input(const InputFlags& input, Console& console, int threads) {
  return amended(read_hierarchy(input.path, input_options(input, console, threads)), input, console,
                 threads);
}

Machine machine_of(const MachineFlags& flags, Console& console) {
  return flags.path ? read_machine(*flags.path, console.read_options(1))
                    : Machine::uniform(flags.nodes);
}

}  // namespace kinplace::app
