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
  std::string bytes{};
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
  WorkerMessage message{status.MPI_SOURCE, std::string(size, '\0')};
  check(MPI_Mrecv(message.bytes.data(), size, MPI_BYTE, &handle, MPI_STATUS_IGNORE));
  return message;
}

void send_message(const Communicator& comm, int destination, const void* bytes, std::size_t size) {
  check(MPI_Send(bytes, static_cast<int>(size), MPI_BYTE, destination, plain_tag, comm.get()));
}

/// Returns how long to sleep between polls, since MPI's own waits spin. A fraction of the time
/// since the last event barely delays short jobs, and costs long ones under 1% of a core.
double pause_after(const Stopwatch& quiet) {
  return std::clamp(quiet.seconds() / 16, 50e-6, 5e-3);
}

WorkerMessage await_message(const Communicator& comm, int source) {
  for (const Stopwatch quiet;;) {
    if (std::optional<WorkerMessage> message = poll_message(comm, source)) {
      return std::move(*message);
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_after(quiet)));
  }
}

/// Runs a command and returns its exit, or nullopt if rank 0 dismisses this rank meanwhile.
std::optional<Exit> run_launch(const Communicator& comm, Keeper& keeper, std::string_view launch) {
  try {
    keeper.start(launch);
    std::optional<Exit> exit;
    while (!(exit = keeper.wait(0.1)) && !poll_message(comm, 0)) {
    }
    return exit;
  } catch (const std::exception& error) {
    return exit_because(Exit::Kind::lost, error.what());
  }
}

}  // namespace

void WorkerRanks::start(NodeId node, const Launch& launch) {
  const std::string bytes = encode(launch);
  if (node == 0) {
    keeper_.start(bytes);
  } else {
    send_message(comm_, node, bytes.data(), bytes.size());
  }
}

std::optional<NodeExit> WorkerRanks::next_exit() {
  NodeExit next;
  // Check rank 0's own job first, or a steady stream of messages would leave rank 0 idle.
  std::optional<Exit> own = keeper_.wait(0);
  const auto message = own ? std::nullopt : poll_message(comm_, MPI_ANY_SOURCE);
  if (!own && !message) {
    own = keeper_.wait(comm_.size() > 1 ? pause_after(quiet_) : 5e-3);
  }
  if (message) {
    next.node = message->source;
    message->bytes.copy(reinterpret_cast<char*>(&next.exit), sizeof next.exit);
  } else if (own) {
    next.exit = *own;
  } else {
    return std::nullopt;
  }
  if (next.exit.kind == Exit::Kind::lost) {
    throw std::runtime_error(fmt::format("{} (on rank {})", next.exit.cause.data(), next.node));
  }
  quiet_ = {};
  return next;
}

void WorkerRanks::dismiss() {
  Requests requests;
  for (int rank = 1; rank < comm_.size(); ++rank) {
    check(MPI_Isend(nullptr, 0, MPI_BYTE, rank, plain_tag, comm_.get(), requests.add()));
  }
  for (int left = comm_.size() - 1; left > 0;) {
    left -= await_message(comm_, MPI_ANY_SOURCE).bytes.empty() ? 1 : 0;
  }
  requests.wait();
}

void serve(const Communicator& comm, Keeper& keeper) {
  for (std::string launch; !(launch = await_message(comm, 0).bytes).empty();) {
    const std::optional<Exit> exit = run_launch(comm, keeper, launch);
    if (!exit) {
      break;
    }
    send_message(comm, 0, &*exit, sizeof *exit);
  }
  send_message(comm, 0, nullptr, 0);
}

}  // namespace kinplace::app
