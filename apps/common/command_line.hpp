// The command line of a program with several commands. Only command_line.cpp includes CLI11, which
// takes longer to compile than any command does.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <limits>
#include <list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "common/console.hpp"
#include "common/failure.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace kinplace::app {

/// A mistake in the command line. The message that the user sees also points to --help.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// Builds the message "FLAG takes EXPECTED, not 'GIVEN'".
  UsageError(const std::string& flag, const std::string& expected, const std::string& given);
};

/// A flag or positional argument that has been added to a command.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag& required(bool is_required = true);
  Flag& excludes(const Flag& other);
  Flag& needs(const Flag& other);
  /// Lists the flag under this heading in the help.
  Flag& group(const std::string& heading);

 private:
  CLI::Option* option_;
};

/// One command of a program. The variables that its flags set must outlive the parsing. In each
/// call, `kind` is the word that stands for the flag's value in the help.
class Subcommand {
 public:
  using Text = const std::string&;

  explicit Subcommand(CLI::App* app) : app_(app) {}

  /// Adds a flag whose value goes to `set`, which may throw UsageError.
  Flag add(Text flag, Text kind, Text help, const std::function<void(Text)>& set);
  Flag add_switch(Text flag, bool& value, Text help);
  Flag add_text(Text flag, Text kind, std::string& value, Text help);
  Flag add_repeated(Text flag, Text kind, std::vector<std::string>& values, Text help);
  /// Adds a flag that may be repeated. Its first value goes to `first`, and the others to
  /// `further`.
  Flag add_repeated(Text flag, Text kind, std::string& first, std::vector<std::string>& further,
                    Text help);
  Flag add_path(Text flag, std::optional<std::filesystem::path>& path, Text help,
                Text kind = "FILE");
  /// Adds a flag that takes 0.05 or 5%. If not `is_share`, the value may be 1 or more, but only as
  /// a percentage: a bare 5 probably means 5%, and 1.03, as METIS writes it, 3%.
  Flag add_fraction(Text flag, double& value, bool is_share, Text help);

  /// Adds a flag for a number from `least` to `most`, a range that `expected` describes in errors.
  /// CLI11's own parser would read 010 as eight, -1 as a huge seed, and 0.03 through long double.
  template <class Number>
  Flag add_number(Text flag, Text kind, Number& value, std::type_identity_t<Number> least,
                  Text expected, Text help, Number most = std::numeric_limits<Number>::max()) {
    return add(flag, kind, help, [&value, flag, least, most, expected](Text text) {
      const char* end = text.data() + text.size();
      const auto result = std::from_chars(text.data(), end, value);
      if (result.ec != std::errc{} || result.ptr != end || !std::isfinite(value) || value < least ||
          value > most) {
        throw UsageError(flag, expected, text);
      }
    });
  }

  template <class Value>
  Flag add_choice(Text flag, Value& value,
                  const std::vector<std::pair<std::string, Value>>& choices, Text help) {
    std::string names;
    for (const auto& choice : choices) {
      names += (names.empty() ? "" : "|") + choice.first;
    }
    return add(flag, names, help, [&value, flag, names, choices](Text text) {
      const auto found = std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
      value = found != choices.end() ? found->second : throw UsageError(flag, names, text);
    });
  }

  /// Tells whether the command line has the flag. Call it after the parsing.
  [[nodiscard]] bool is_given(Text flag) const;
  /// Calls `check` once all flags are parsed. It may throw UsageError.
  void check_flags(const std::function<void()>& check);

  /// If set, this vector receives the words after `--` unchanged.
  std::vector<std::string>* trailing_words = nullptr;
  std::function<ExitCode()> run;

 private:
  friend class Program;

  CLI::App* app_;
};

class Program {
 public:
  Program(const std::string& name, const std::string& description,
          const std::function<std::string()>& version, const std::string& footer);
  ~Program();

  Subcommand& add_command(const std::string& name, const std::string& description,
                          const std::string& footer);

  /// Parses the arguments. Returns an exit code if the program should end here, after --help,
  /// --version or a usage error. `console` is null on a rank that prints nothing.
  [[nodiscard]] std::optional<ExitCode> parse(int argc, const char* const* argv, Console* console);
  [[nodiscard]] ExitCode run() const;

 private:
  std::unique_ptr<CLI::App> app_;
  std::list<Subcommand> commands_;
};

}  // namespace kinplace::app
