#include "common/mpi/mpi_program.hpp"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>
#include <thread>
#include <tuple>

#include <fmt/format.h>
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <kinplace/runtime/ranks.hpp>

namespace kinplace::app {
namespace {

/// Returns whether every rank of `comm` calls this within a few seconds.
bool all_ranks_arrive(MPI_Comm comm) {
  constexpr double patience = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &request);
  int arrived = 0;
  for (const double start = MPI_Wtime(); arrived == 0 && MPI_Wtime() - start < patience;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

ExitCode end_after(const Failure& failure, const Rank& rank, MPI_Comm failures) {
  if (rank.is_root()) {
    rank.console.error(failure.message);
  }
  if (!all_ranks_arrive(failures)) {
    if (!rank.is_root()) {
      rank.console.error(fmt::format("{} (on rank {})", failure.message, rank.number));
    }
    MPI_Abort(MPI_COMM_WORLD, failure.code);
  }
  int code = failure.code;
  MPI_Bcast(&code, 1, MPI_INT, 0, failures);
  return static_cast<ExitCode>(code);
}

/// Exits if too little address space is left. Otherwise Open MPI may hang at startup, and
/// OpenBLAS's threads retry their allocation forever, so that exit() could never join them.
void require_room_to_start() {
  constexpr std::size_t room = std::size_t{384} << 20;
  void* const trial = ::mmap(nullptr, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) {
    constexpr std::string_view message =
        "kinplace-run: error: out of memory before MPI could start; raise the limit of "
        "'ulimit -v', or set OPENBLAS_NUM_THREADS=1\n";
    std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
    std::_Exit(exit_failed);
  }
  ::munmap(trial, room);
}

/// Newer OpenBLAS retries allocation forever while it loads, so also check before any library does.
[[gnu::used,
  gnu::section(".preinit_array")]] void (*const before_libraries)() = require_room_to_start;

}  // namespace

void on_root(const Rank& rank, const std::function<void()>& work) {
  std::exception_ptr own;
  try {
    collectively(MPI_COMM_WORLD, [&] {
      try {
        if (rank.is_root()) {
          work();
        }
      } catch (const std::bad_alloc&) {
        throw;  // collectively() rethrows it with the rank and the host in its message
      } catch (...) {
        own = std::current_exception();
        throw;
      }
    });
  } catch (...) {
    std::rethrow_exception(own ? own : std::current_exception());
  }
}

ExitCode run_mpi_program(int& argc, char**& argv, Console& console,
                         const std::function<ExitCode(const Rank&)>& body) {
  require_room_to_start();
  int provided = 0;
  // UCX takes SIGHUP as a request for debug output, so a run would outlive its terminal.
  struct sigaction on_hangup{};
  ::sigaction(SIGHUP, nullptr, &on_hangup);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  ::sigaction(SIGHUP, &on_hangup, nullptr);
  Rank rank{.console = console};
  MPI_Comm_rank(MPI_COMM_WORLD, &rank.number);
  MPI_Comm_size(MPI_COMM_WORLD, &rank.count);
  // Failed ranks use their own communicator, since the others may be inside any collective.
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);

  ExitCode code = exit_failed;
  try {
    code = body(rank);
  } catch (const std::exception& error) {
    code = end_after(describe_failure(error), rank, failures);
  }
  MPI_Comm_free(&failures);
  MPI_Finalize();
  return code;
}

}  // namespace kinplace::app
