#pragma once

#include <stdexcept>

namespace kinplace {

/// Arguments that do not fit together: shapes, indices out of range, or an output that overlaps
/// an input. The message gives the offending values. Nothing has been written.
class ShapeError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An exact integer result does not fit in 64 bits. The output's contents are unspecified.
class OverflowError : public std::overflow_error {
 public:
  using std::overflow_error::overflow_error;
};

/// A device is missing, was refused, or failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kinplace
