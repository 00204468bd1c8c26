#include "common/input.hpp"

namespace kinplace::app {

std::vector<std::filesystem::path> InputFlags::files() const {
  return {path};
}

Hierarchy read_input(const InputFlags& input, Console& console, int threads) {
  ReadOptions options = input.layout;
  options.on_warning = console.read_options(threads).on_warning;
  options.threads = threads;
  return read_hierarchy(input.path, options);
}

}  // namespace kinplace::app
