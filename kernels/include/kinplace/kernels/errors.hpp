// The exceptions that the kernels throw. Each message says what was wrong:
//
//   try {
//     gemm(device, a, b, c);
//   } catch (const ShapeError& error) {
//     std::cerr << error.what();  // cannot multiply 2 x 3 by 4 x 5: the inner sizes differ
//   }
#pragma once

#include <stdexcept>

namespace kinplace {

/// Thrown for mismatched shapes, indices out of range, or an output that overlaps an input. The
/// message gives the offending values. Nothing has been written to the output.
class ShapeError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Thrown if an exact integer result does not fit in 64 bits. The output is then unspecified.
class OverflowError : public std::overflow_error {
 public:
  using std::overflow_error::overflow_error;
};

/// Thrown if a device is missing, fails its self-check, or fails during a call.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kinplace
