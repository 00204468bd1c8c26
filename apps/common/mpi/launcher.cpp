#include "common/mpi/launcher.hpp"

#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include "common/library.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// Returns the word after `key` in a process's status, or "".
std::string process_status(const std::filesystem::path& process, std::string_view key) {
  std::ifstream status(process / "status");
  std::string word;
  while (status >> word && word != key) {
  }
  return status >> word ? word : "";
}

/// Returns what a descriptor in /proc is open on, such as "pipe:[7]" or "/dev/pts/0", or "".
std::string opened_by(const std::filesystem::path& descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink(descriptor, ignored);
}

bool has_open(const std::filesystem::path& process, const std::string& file) {
  std::error_code error;
  for (std::filesystem::directory_iterator each(process / "fd", error), end; !error && each != end;
       each.increment(error)) {
    if (opened_by(each->path()) == file) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool launcher_has_terminal() {
  const std::filesystem::path all = "/proc";
  std::filesystem::path process = all / "self";
  const std::string own = opened_by(process / "fd/2");
  // Wrapper scripts pass the same pipe on. The first ancestor with another one reads from it.
  while (own.starts_with("pipe:") && opened_by(process / "fd/2") == own) {
    process = all / process_status(process, "PPid:");
  }
  const std::string theirs = opened_by(process / "fd/2");
  return (theirs.starts_with("/dev/pts/") || theirs.starts_with("/dev/tty")) &&
         is_among(process_status(process, "Name:"),
                  "mpirun mpiexec mpirun.openmpi mpiexec.openmpi orterun prterun prte") &&
         has_open(process, own);
}

}  // namespace kinplace::app
