#pragma once

#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace kinplace::app {

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

/// A flag that takes one of a few names.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        Choices<Value> choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) {
    names += (names.empty() ? "" : "|") + choice.first;
  }
  const auto choose = [&value, flag, names, choices = std::move(choices)](const std::string& text) {
    for (const auto& [name, choice] : choices) {
      if (name == text) {
        value = choice;
        return;
      }
    }
    throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", flag, names, text));
  };
  return command.add_option_function<std::string>(flag, choose, help)->type_name(names);
}

}  // namespace kinplace::app
