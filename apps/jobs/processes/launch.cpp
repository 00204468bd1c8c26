#include "jobs/processes/launch.hpp"

#include <cstring>

#include <fmt/format.h>

namespace kinplace::app {
namespace {

/// Hands the fields to `each`, so that writing and reading cannot disagree.
void visit_launch(auto& launch, const auto& each) {
  auto& command = launch.command;
  each(launch.tag, launch.log, launch.continues_log, launch.timeout, launch.cpus, launch.cores,
       launch.has_asked_for_cores, command.arguments, command.environment, command.folder,
       command.input, command.output, command.error, command.is_shell_line);
}

void visit_transfers(auto& files, const auto& each) {
  each(files.inputs, files.outputs, files.old_names, files.new_names, files.lists_outputs,
       files.copies_program, files.keeps_paths, files.only_on_success);
}

}  // namespace

Parcel encode(const Launch& launch) {
  Parcel parcel;
  const auto put = [&parcel](const auto&... fields) { parcel.put_all(fields...); };
  visit_launch(launch, put);
  if (launch.command.transfers) {
    visit_transfers(*launch.command.transfers, put);
  }
  return parcel;
}

Launch decode_launch(Parcel parcel) {
  Launch launch;
  const auto take = [&parcel](auto&... fields) { parcel.take_all(fields...); };
  visit_launch(launch, take);
  if (parcel.has_more()) {
    launch.command.transfers = Transfers{};
    visit_transfers(*launch.command.transfers, take);
  }
  return launch;
}

Exit exit_because(Exit::Kind kind, std::string_view cause) {
  Exit exit{.kind = kind};
  cause.copy(exit.cause.data(), exit.cause.size() - 1);
  return exit;
}

std::string describe_failure(const Exit& exit) {
  switch (exit.kind) {
    case Exit::Kind::exited:
      return exit.code == 0 ? "" : fmt::format("exited with {}", exit.code);
    case Exit::Kind::signalled:
      return fmt::format("was ended by signal {} ({})", exit.code, ::strsignal(exit.code));
    case Exit::Kind::timed_out:
      return fmt::format("timed out after {:.1f} s", exit.seconds);
    case Exit::Kind::unfinished:
      return "exited while its work was still running in the background; end its command with "
             "'wait'";
    default:
      return exit.cause.data();
  }
}

}  // namespace kinplace::app
