#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// The program's name in a keeper process. Under that name, main() must call run_keeper().
inline constexpr std::string_view keeper_name = "kinplace-keeper";

/// Serves a rank as a keeper, and returns the exit status.
[[nodiscard]] int run_keeper();

/// A rank's keepers: child processes that each run one command at a time. They outlive the rank
/// just long enough to end their commands, which a rank cannot do after SIGKILL. A keeper is a new
/// image of this program and not a fork, in which the memory that MPI has registered with a network
/// card would be missing. Failures throw std::runtime_error.
class Keepers {
 public:
  /// `journal` is the path of the run's journal, or empty. Throws InputError if this process may
  /// not open a socket for each of the `slots`.
  Keepers(const std::string& journal, int slots);
  Keepers(const Keepers&) = delete;
  Keepers& operator=(const Keepers&) = delete;
  /// Ends all commands, also those of a keeper that has died, and waits for the keepers to exit.
  ~Keepers();

  /// Starts a command, given as an encoded Launch, on an idle keeper or else a new one.
  void start(const Parcel& launch);
  /// Waits up to `seconds` for a command to end, or until the descriptor `also` is readable.
  /// Returns nullopt if no command has ended.
  [[nodiscard]] std::optional<Exit> wait(double seconds, int also = -1);
  [[nodiscard]] std::ptrdiff_t busy_count() const;

 private:
  struct Keeper {
    Descriptor socket;
    pid_t process = -1;
    bool is_busy = false;
  };

  Keeper& add_keeper();

  /// A keeper's first message, which has the journal's path and the jobs' environment.
  Parcel setup_;
  /// The processes that were below this one before, such as a daemon of MPI.
  std::vector<pid_t> spared_;
  std::vector<Keeper> keepers_;
  /// The keepers are heard in turn, so that a stream of short commands holds up no other.
  std::size_t last_heard_ = 0;
};

}  // namespace kinplace::app
