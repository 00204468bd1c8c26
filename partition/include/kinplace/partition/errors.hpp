#pragma once

#include <stdexcept>
#include <string>

namespace kinplace {

/// An argument or a file that cannot be used as given, an output path included. The message names
/// the file and line where there is one, the cause, and what to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Writing failed part of the way, as on a full disk. An older file of that name is untouched.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No plan was found that meets the hard constraints. The message names the entities in conflict.
class ConflictError : public std::runtime_error {
 public:
  ConflictError(const std::string& message, bool proved)
      : std::runtime_error(message), proved_(proved) {}

  /// Whether it is certain that there is no such plan. Otherwise the search gave up.
  [[nodiscard]] bool proved() const { return proved_; }

 private:
  bool proved_;
};

}  // namespace kinplace
