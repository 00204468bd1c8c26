// METIS traps SIGTERM during its calls and mistakes it for an error of its own, so it would crash
// or return another plan. Therefore every thread blocks the signal, and one waits for it.
#include "common/signals.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include <fnmatch.h>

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

// OpenBLAS starts threads as it loads, so blocking the signal in main() would miss them.
[[gnu::used, gnu::section(".preinit_array")]] auto* before_libraries = &block_termination;

/// Removes the .NAME.XXXXXXXX.tmp files that this process is writing. Outputs get such names if
/// several ranks write them, or if the file system has no unnamed files, as with NFS.
void remove_unfinished_outputs() {
  namespace fs = std::filesystem;
  // The mode of a link in /proc tells how the file was opened.
  constexpr fs::perms write_only = fs::perms::owner_write | fs::perms::owner_exec;
  std::error_code error;
  for (fs::directory_iterator at("/proc/self/fd", error); at != fs::directory_iterator();
       at.increment(error)) {
    const fs::path file = fs::read_symlink(*at, error);
    const bool is_written = at->symlink_status(error).permissions() == write_only;
    if (is_written && ::fnmatch(".*.????????.tmp", file.filename().c_str(), 0) == 0) {
      fs::remove(file, error);
    }
  }
}

}  // namespace

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::thread([] {
    const sigset_t set = termination();
    int signal = 0;
    sigwait(&set, &signal);
    remove_unfinished_outputs();
    std::_Exit(128 + signal);
  }).detach();
}

}  // namespace kinplace::app
