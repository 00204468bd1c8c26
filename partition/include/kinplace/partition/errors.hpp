// The exceptions that Kinplace throws. Their messages are written to be shown to the user.
//
//   try {
//     Plan plan = make_plan(hierarchy, machine);
//   } catch (const ConflictError& error) {
//     std::cerr << error.what() << '\n';
//   }
#pragma once

#include <stdexcept>
#include <string>

namespace kinplace {

/// Thrown for an argument, an input file or an output path that cannot be used as given. The
/// message names the file and line where there is one, the cause, and what to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown when a write fails midway, as on a full disk. An older file of that name is untouched.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown when no plan that meets the hard constraints is found. It names the entities in conflict.
class ConflictError : public std::runtime_error {
 public:
  ConflictError(const std::string& message, bool proved)
      : std::runtime_error(message), proved_(proved) {}

  /// Returns true if no such plan can exist, and false if the search merely gave up.
  [[nodiscard]] bool proved() const { return proved_; }

 private:
  bool proved_;
};

}  // namespace kinplace
