#include "jobs/workers.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>

namespace kinplace::app {
namespace {

/// A message between rank 0 and a worker. An empty one is the last that either side sends.
struct WorkerMessage {
  int source = 0;
  Parcel parcel{};
};

std::optional<WorkerMessage> poll_message(const Communicator& comm, int source) {
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  int arrived = 0;
  // Open MPI checks for a message before it makes progress, so only a second probe is up to date.
  for (int look = 0; look < 2 && arrived == 0; ++look) {
    check(MPI_Improbe(source, plain_tag, comm.get(), &arrived, &handle, &status));
  }
  if (arrived == 0) {
    return std::nullopt;
  }
  int size = 0;
  check(MPI_Get_count(&status, MPI_BYTE, &size));
  WorkerMessage message{status.MPI_SOURCE, {std::vector<char>(size)}};
  check(MPI_Mrecv(message.parcel.bytes.data(), size, MPI_BYTE, &handle, MPI_STATUS_IGNORE));
  return message;
}

constexpr double longest_pause = 5e-3;

/// Returns how long to sleep between polls, since MPI's own waits spin. A fraction of the time
/// since the last event barely delays short jobs, and costs long ones under 1% of a core.
double pause_after(const Stopwatch& quiet) {
  return std::clamp(quiet.seconds() / 16, 50e-6, longest_pause);
}

WorkerMessage await_message(const Communicator& comm, int source) {
  for (const Stopwatch quiet;;) {
    if (std::optional<WorkerMessage> message = poll_message(comm, source)) {
      return std::move(*message);
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_after(quiet)));
  }
}

}  // namespace

void WorkerRanks::send(int destination, const void* bytes, std::size_t size) const {
  // A long message moves only once its receiver is awake.
  Requests requests;
  check(MPI_Isend(bytes, static_cast<int>(size), MPI_BYTE, destination, plain_tag, comm_.get(),
                  requests.add()));
  bell_.ring(destination);
  requests.wait();
}

std::optional<Exit> WorkerRanks::pause(bool expects_message) {
  const double seconds = !expects_message      ? 0.1
                         : bell_.is_reliable() ? longest_pause
                                               : pause_after(quiet_);
  std::optional<Exit> exit = keepers_.wait(seconds, bell_.descriptor());
  if (!exit) {
    bell_.clear();
  }
  return exit;
}

void WorkerRanks::start(NodeId node, const Launch& launch) {
  const Parcel parcel = encode(launch);
  if (node == 0) {
    keepers_.start(parcel);
  } else {
    send(node, parcel.bytes.data(), parcel.bytes.size());
  }
}

std::optional<Exit> WorkerRanks::next_exit() {
  if (comm_.size() == 1) {
    return pause(false);
  }
  // Rank 0's own jobs come first, or a steady stream of messages would leave its slots idle.
  std::optional<Exit> exit = keepers_.wait(0);
  if (auto message = exit ? std::nullopt : poll_message(comm_, MPI_ANY_SOURCE)) {
    exit = message->parcel.take<Exit>();
    if (exit->kind == Exit::Kind::lost) {
      throw std::runtime_error(fmt::format("{} (on rank {})", exit->cause.data(), message->source));
    }
  } else if (!exit) {
    exit = pause(true);
  }
  quiet_ = exit ? Stopwatch{} : quiet_;
  return exit;
}

void WorkerRanks::dismiss() {
  Requests requests;
  for (int rank = 1; rank < comm_.size(); ++rank) {
    check(MPI_Isend(nullptr, 0, MPI_BYTE, rank, plain_tag, comm_.get(), requests.add()));
    bell_.ring(rank);
  }
  for (int left = comm_.size() - 1; left > 0;) {
    left -= await_message(comm_, MPI_ANY_SOURCE).parcel.bytes.empty() ? 1 : 0;
  }
  requests.wait();
}

void WorkerRanks::relay(int slots) {
  while (true) {
    if (const std::optional<Exit> exit = pause(keepers_.busy_count() < slots)) {
      send(0, &*exit, sizeof *exit);
      quiet_ = {};
    }
    while (const std::optional<WorkerMessage> launch = poll_message(comm_, 0)) {
      if (launch->parcel.bytes.empty()) {
        return;
      }
      keepers_.start(launch->parcel);
      quiet_ = {};
    }
  }
}

void WorkerRanks::serve(int slots) {
  try {
    relay(slots);
  } catch (const std::exception& error) {
    const Exit exit = exit_because(Exit::Kind::lost, error.what());
    send(0, &exit, sizeof exit);
    while (!await_message(comm_, 0).parcel.bytes.empty()) {
    }
  }
  send(0, nullptr, 0);
}

}  // namespace kinplace::app
