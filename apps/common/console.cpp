#include "common/console.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::app {

Console::Console(std::string program, bool reaches_terminal)
    : program_(std::move(program)),
      is_terminal_(reaches_terminal || ::isatty(STDERR_FILENO) == 1) {}

void Console::warn(std::string_view message) {
  write(fmt::format("{}: warning: {}\n", program_, message), false);
  const std::scoped_lock lock(mutex_);
  warnings_.emplace_back(message);
}

void Console::error(std::string_view message) {
  write(fmt::format("{}: error: {}\n", program_, message), false);
}

void Console::show_status(std::string_view text) {
  if (is_terminal_) {
    write(text, !text.empty());
  }
}

std::vector<std::string> Console::warnings() {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

void Console::write(std::string_view text, bool is_status) {
  const std::scoped_lock lock(mutex_);
  constexpr std::string_view erase_line = "\r\x1B[K";
  // One write, so that the messages of several ranks do not mix within a line.
  const std::string bytes = fmt::format("{}{}", shows_status_ ? erase_line : "", text);
  std::fwrite(bytes.data(), 1, bytes.size(), stderr);
  shows_status_ = is_status;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw OutputError("writing to standard output failed: " +
                      std::generic_category().message(errno));
  }
}

}  // namespace kinplace::app
