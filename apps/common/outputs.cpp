#include "common/outputs.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace::app {

void require_usable_output(const std::filesystem::path& output,
                           const std::vector<std::filesystem::path>& inputs, bool json) {
  if (output == "-") {
    throw InputError("the output would be a file named -; for standard output, use -o /dev/stdout");
  }
  for (const std::filesystem::path& input : inputs) {
    require_other_file(output, input);
  }
  if (json && is_standard_output(output)) {
    throw InputError(
        fmt::format("--json and the output {} cannot share standard output", output.native()));
  }
  require_writable(output);
}

void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input) {
  namespace fs = std::filesystem;
  std::error_code error;
  const auto resolved = [&error](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  const fs::path file = input == "-" ? "/dev/stdin" : input;
  const fs::file_status status = fs::status(file, error);
  const bool is_same = fs::exists(status)
                           ? fs::is_regular_file(status) && fs::equivalent(file, output, error)
                           : !file.empty() && file.filename() == output.filename() &&
                                 resolved(file) == resolved(output);
  if (is_same) {
    throw InputError(fmt::format("the output {} would overwrite the input {}; name another file",
                                 output.native(), input.native()));
  }
}

void require_format(const std::filesystem::path& output, std::string_view formats) {
  constexpr std::string_view known =
      ".csv .tsv .npy .json .html .xml .dot .gv .graphml .graph .hgr .dag .mesh .mtx .edges .obo "
      ".dmp ";
  const bool is_compressed = output.extension() == ".gz" || output.extension() == ".xz";
  std::string extension = (is_compressed ? output.stem() : output).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const auto is_in = [&extension](std::string_view list) {
    return (std::string(list) + ' ').find(extension + ' ') != std::string::npos;
  };
  if (!extension.empty() && is_in(known) && !is_in(formats)) {
    throw InputError(fmt::format("cannot write {}: {} is no format of this output; use one of: {}",
                                 output.native(), extension, formats));
  }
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
