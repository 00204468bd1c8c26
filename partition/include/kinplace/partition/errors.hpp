#pragma once

#include <stdexcept>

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

}  // namespace kinplace
