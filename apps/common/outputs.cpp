#include "common/outputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

namespace kinplace::app {

void require_usable_output(const std::filesystem::path& output,
                           const std::vector<std::filesystem::path>& inputs, bool json) {
  if (output == "-") {
    throw InputError("the output would be a file named -; for standard output, use -o /dev/stdout");
  }
  if (output.extension() == ".npz") {
    throw InputError(
        fmt::format("cannot write {}: .npz is no output format; use .csv, or for a result .npy",
                    output.native()));
  }
  std::error_code error;
  for (const std::filesystem::path& input : inputs) {
    const std::filesystem::path file = input == "-" ? "/dev/stdin" : input;
    if (std::filesystem::is_regular_file(file, error) &&
        std::filesystem::equivalent(file, output, error)) {
      throw InputError(fmt::format("the output {} would overwrite the input {}; name another file",
                                   output.native(), input.native()));
    }
  }
  if (json && is_standard_output(output)) {
    throw InputError(
        fmt::format("--json and the output {} cannot share standard output", output.native()));
  }
  require_writable(output);
}

bool is_standard_output(const std::filesystem::path& output) {
  struct stat named{};
  struct stat standard{};
  return ::stat(output.c_str(), &named) == 0 && ::fstat(STDOUT_FILENO, &standard) == 0 &&
         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino &&
         (!S_ISCHR(named.st_mode) ||
          ::isatty(STDOUT_FILENO) != 0);  // mpirun gives ranks a terminal
}

}  // namespace kinplace::app
