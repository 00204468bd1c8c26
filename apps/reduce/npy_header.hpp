// The header of NumPy's .npy format, versions 1.0 to 3.0.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::app {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
/// More than any header of a plain array needs.
inline constexpr std::size_t npy_header_limit = 1 << 16;

struct NpyHeader {
  std::vector<Index> shape;
  bool fortran_order = false;
  bool is_integer = false;
  Index data_offset = 0;
  Index element_size = 0;
  /// Converts the stored elements at `from` to fill `to`. False if that rounded one.
  bool (*convert)(const std::byte* from, std::span<double> to) = nullptr;
};

/// Parses the start of a file. Throws InputError, naming `file`, unless it is the header of an
/// array of real numbers.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view start, const std::string& file);

/// The bytes that precede a row-major matrix of doubles.
[[nodiscard]] std::string make_npy_header(Index rows, Index cols);

/// As NumPy prints a shape: "(3, 4)" or "(3,)".
[[nodiscard]] std::string npy_shape_text(std::span<const Index> shape);

}  // namespace kinplace::app
