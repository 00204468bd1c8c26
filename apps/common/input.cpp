#include "common/input.hpp"

#include <algorithm>

#include <kinplace/partition/errors.hpp>

namespace kinplace::app {

Files InputFlags::files(Files others) const {
  others.insert(others.begin(), {path, constraints.value_or("")});
  return others;
}

void require_usable_inputs(const Files& inputs) {
  if (std::ranges::count(inputs, "-") > 1) {
    throw InputError("only one input can be - (standard input); give the others as files");
  }
}

Hierarchy read_input(const InputFlags& input, Console& console, int threads) {
  const ReadOptions plain = console.read_options(threads);
  ReadOptions options = input.layout;
  options.on_warning = plain.on_warning;
  options.threads = threads;
  Hierarchy hierarchy = read_hierarchy(input.path, options);
  return input.constraints ? read_constraints(*input.constraints, hierarchy, plain) : hierarchy;
}

Machine machine_of(const MachineFlags& flags, Console& console) {
  return flags.path ? read_machine(*flags.path, console.read_options(1))
                    : Machine::uniform(flags.nodes);
}

}  // namespace kinplace::app
