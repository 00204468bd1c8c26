#include "common/command_line.hpp"

#include <span>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace kinplace::app {
namespace {

/// Describes a usage error. An unknown argument comes first: a typo often explains a missing one.
std::string describe_mistake(const CLI::App& program, const std::exception& error) {
  const auto commands = program.get_subcommands();
  const std::string called =
      program.get_name() + (commands.empty() ? "" : " " + commands.front()->get_name());
  const std::vector<std::string> unknown = program.remaining(true);
  std::string cause = error.what();
  if (!unknown.empty()) {
    const bool is_command = commands.empty() && !unknown.front().starts_with('-');
    cause = fmt::format("unknown {} '{}'", is_command ? "command" : "argument", unknown.front());
  } else if (commands.empty()) {
    cause = "a command is required";
  }
  return fmt::format("{}; see '{} --help'", cause, called);
}

}  // namespace

UsageError::UsageError(const std::string& flag, const std::string& expected,
                       const std::string& given)
    : std::runtime_error(fmt::format("{} takes {}, not '{}'", flag, expected, given)) {}

Flag& Flag::required(bool is_required) {
  option_->required(is_required);
  return *this;
}

Flag& Flag::excludes(const Flag& other) {
  option_->excludes(other.option_);
  return *this;
}

Flag& Flag::needs(const Flag& other) {
  option_->needs(other.option_);
  return *this;
}

Flag& Flag::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Flag Subcommand::add(Text flag, Text kind, Text help, const std::function<void(Text)>& set) {
  return Flag(app_->add_option_function<std::string>(flag, set, help)->type_name(kind));
}

Flag Subcommand::add_switch(Text flag, bool& value, Text help) {
  return Flag(app_->add_flag(flag, value, help));
}

Flag Subcommand::add_text(Text flag, Text kind, std::string& value, Text help) {
  return add(flag, kind, help, [&value](Text text) { value = text; });
}

Flag Subcommand::add_repeated(Text flag, Text kind, std::vector<std::string>& values, Text help) {
  return Flag(app_->add_option(flag, values, help)->type_name(kind)->allow_extra_args(false));
}

Flag Subcommand::add_repeated(Text flag, Text kind, std::string& first,
                              std::vector<std::string>& further, Text help) {
  const auto set = [&first, &further](const std::vector<std::string>& values) {
    first = values.front();
    further.assign(values.begin() + 1, values.end());
  };
  return Flag(app_->add_option_function<std::vector<std::string>>(flag, set, help)
                  ->type_name(kind)
                  ->allow_extra_args(false));
}

Flag Subcommand::add_path(Text flag, std::optional<std::filesystem::path>& path, Text help,
                          Text kind) {
  return add(flag, kind, help, [&path](Text text) { path = text; });
}

Flag Subcommand::add_fraction(Text flag, double& value, bool is_share, Text help) {
  return add(flag, "FRACTION", help, [&value, flag, is_share](Text text) {
    const bool is_percent = text.ends_with('%');
    const std::string number = is_percent ? text.substr(0, text.size() - 1) + "e-2" : text;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (error != std::errc{} || end != number.data() + number.size() || !std::isfinite(value) ||
        value < 0 || (is_share && value > 1)) {
      throw UsageError(flag,
                       fmt::format("a fraction {}, such as 0.1 or 10%",
                                   is_share ? "from 0 to 1" : "of 0 or more"),
                       text);
    }
    if (!is_share && !is_percent && value >= 1) {
      throw UsageError(fmt::format(
          "{0} {1} may mean {2:g}% or {3:g}%; write the one that you mean, as in {0} {2:g}%", flag,
          text, value > 1 && value < 2 ? 100 * (value - 1) : value, 100 * value));
    }
  });
}

bool Subcommand::is_given(Text flag) const {
  return app_->count(flag) > 0;
}

void Subcommand::check_flags(const std::function<void()>& check) {
  app_->callback(check);
}

Program::Program(const std::string& name, const std::string& description,
                 const std::function<std::string()>& version, const std::string& footer)
    : app_(std::make_unique<CLI::App>(description, name)) {
  app_->set_version_flag("--version", version);
  app_->footer(footer);
}

Program::~Program() = default;

Subcommand& Program::add_command(const std::string& name, const std::string& description,
                                 const std::string& footer) {
  return commands_.emplace_back(app_->add_subcommand(name, description)->footer(footer));
}

std::optional<ExitCode> Program::parse(int argc, const char* const* argv, Console* console) {
  // CLI11 would split some of the words after `--`, and drop others.
  const std::span words(argv, argv + argc);
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  for (const Subcommand& command : commands_) {
    if (command.trailing_words != nullptr && dashes != words.end() &&
        command.app_->get_name() == words[1]) {
      command.trailing_words->assign(dashes + 1, words.end());
      argc = static_cast<int>(dashes - words.begin());
    }
  }
  app_->require_subcommand(1);
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (console != nullptr) {
      app_->exit(request);
    }
    return exit_done;
  } catch (const std::runtime_error& error) {
    if (console != nullptr) {
      console->error(describe_mistake(*app_, error));
    }
    return exit_bad_input;
  }
  return std::nullopt;
}

ExitCode Program::run() const {
  return std::ranges::find_if(commands_,
                              [](const Subcommand& command) { return command.app_->parsed(); })
      ->run();
}

}  // namespace kinplace::app
