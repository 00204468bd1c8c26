// During each of its calls METIS traps SIGTERM, and takes it for an error of its own: it would
// crash, or go on to another plan. So every thread blocks that signal, and one waits for it.
#include "common/signals.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

namespace kinplace::app {
namespace {

sigset_t termination() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  return set;
}

void block_termination(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  const sigset_t set = termination();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

// OpenBLAS starts its threads as it is loaded, so main() would be too late for them to inherit it.
[[gnu::used, gnu::section(".preinit_array")]] auto* before_libraries = &block_termination;

}  // namespace

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::thread([] {
    const sigset_t set = termination();
    int signal = 0;
    sigwait(&set, &signal);
    std::_Exit(128 + signal);
  }).detach();
}

}  // namespace kinplace::app
