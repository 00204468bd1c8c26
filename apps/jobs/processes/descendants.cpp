#include "jobs/processes/descendants.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <string>

#include <dirent.h>
#include <fcntl.h>

#include "common/library.hpp"
#include "partition/text/descriptor.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// Returns the parent of `process`, or 0 if the process is gone.
pid_t parent_of(pid_t process) {
  const std::string path = "/proc/" + std::to_string(process) + "/stat";
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> bytes{};
  if (::read(file.get(), bytes.data(), bytes.size() - 1) <= 0) {
    return 0;
  }
  // The file reads "PID (NAME) STATE PARENT ...", and the name may contain any character.
  const std::string_view text = bytes.data();
  const std::size_t at = std::min(text.rfind(')') + 3, text.size());
  return static_cast<pid_t>(std::strtol(bytes.data() + at, nullptr, 10));
}

}  // namespace

std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  if (DIR* listing = ::opendir(folder)) {
    while (const dirent* entry = ::readdir(listing)) {
      if (const auto number = parse_whole_number(entry->d_name)) {
        numbers.push_back(static_cast<int>(*number));
      }
    }
    ::closedir(listing);
  }
  return numbers;
}

std::vector<pid_t> descendants(std::span<const pid_t> spared) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : numbers_in("/proc")) {
    if (std::ranges::count(spared, process) == 0) {
      children.emplace(parent_of(process), process);
    }
  }
  std::vector<pid_t> found{::getpid()};
  for (std::size_t at = 0; at < found.size(); ++at) {
    while (const auto child = children.extract(found[at])) {
      found.push_back(child.mapped());
    }
  }
  return {found.begin() + 1, found.end()};
}

}  // namespace kinplace::app
