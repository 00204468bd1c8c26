#include <string_view>

#include "common/library.hpp"
#include "jobs/processes/launch.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// The builtins and keywords of dash and bash, which may differ from programs of the same name.
constexpr std::string_view shell_names =
    ". : alias bg break builtin case cd command continue coproc declare do done echo elif else "
    "enable esac eval exec exit export false fc fg fi for function getopts hash help history if in "
    "jobs kill let local logout printf pwd read readonly return select set shift source test then "
    "time times trap true type ulimit umask unalias unset until wait while";

}  // namespace

std::vector<std::string> words_of_plain_line(std::string_view line) {
  if (line.find_first_not_of(std::string(plain_in_shell) + ' ') != std::string::npos) {
    return {};
  }
  const std::vector<std::string_view> words = split_words(line);
  if (words.empty() || words[0].find_first_of("=%") != std::string_view::npos ||
      is_among(words[0], shell_names)) {
    return {};
  }
  return {words.begin(), words.end()};
}

}  // namespace kinplace::app
