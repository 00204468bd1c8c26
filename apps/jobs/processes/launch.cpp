#include "jobs/processes/launch.hpp"

#include <cstring>

#include <fmt/format.h>

namespace kinplace::app {
namespace {

/// Hands each field to `archive`, so that writing and reading cannot disagree.
template <class Archive, class AnyLaunch>
void visit_fields(Archive&& archive, AnyLaunch& launch) {
  auto& command = launch.command;
  for (auto* text :
       {&command.folder, &command.input, &command.output, &command.error, &launch.log}) {
    archive.text(*text);
  }
  for (auto* list : {&command.arguments, &command.environment}) {
    archive.size(*list);
    for (auto& text : *list) {
      archive.text(text);
    }
  }
  archive.number(command.is_shell_line);
  archive.number(launch.continues_log);
  archive.number(launch.timeout);
}

struct Encoder {
  std::string& bytes;

  void number(auto value) const {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void size(const auto& list) const { number(list.size()); }
  void text(const std::string& value) const {
    size(value);
    bytes += value;
  }
};

struct Decoder {
  std::string_view bytes;

  void take(void* to, std::size_t count) {
    bytes.remove_prefix(bytes.copy(static_cast<char*>(to), count));
  }
  void number(auto& value) { take(&value, sizeof value); }
  void size(auto& list) {
    std::size_t count = 0;
    number(count);
    list.resize(count);
  }
  void text(std::string& value) {
    size(value);
    take(value.data(), value.size());
  }
};

}  // namespace

std::string encode(const Launch& launch) {
  std::string bytes;
  visit_fields(Encoder{bytes}, launch);
  return bytes;
}

Launch decode_launch(std::string_view bytes) {
  Launch launch;
  visit_fields(Decoder{bytes}, launch);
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
