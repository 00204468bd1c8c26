// NumPy's .npy files, from which each rank reads its own rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

#include "common/hardware/table.hpp"
#include "common/library.hpp"
#include "partition/text/descriptor.hpp"
#include "runtime/communicator.hpp"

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

/// A row of a file, and its place in a table.
struct RowPlace {
  std::int64_t row = 0;
  std::int64_t place = 0;
};

/// For a table whose row i is to be the file's rows[i]: the places, by ascending row of the file.
[[nodiscard]] std::vector<RowPlace> row_places(std::span<const std::int64_t> rows);

/// Whether the file is named, or starts, like a .npy file. A pipe is not opened.
[[nodiscard]] bool is_npy(const std::filesystem::path& path);

/// A .npy file of which a rank reads just its own rows. Every failure is an InputError.
class NpyFile {
 public:
  /// Checks that the file is as long as its header says.
  explicit NpyFile(const std::filesystem::path& path);
  /// Collective. Also checks that all ranks see the file. Copies on several hosts must agree in
  /// their size and in samples of their bytes.
  static NpyFile open_everywhere(const Communicator& comm, const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return header_.shape; }
  [[nodiscard]] bool holds_integers() const { return header_.is_integer; }

  /// The given distinct positions along the first of one to three axes, each as one row in
  /// row-major order. The row of a position past the axis stays unset.
  [[nodiscard]] Table read_rows(std::span<const std::int64_t> rows) const;

 private:
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// Fewer bytes than asked for only at the end of the file.
  std::size_t read_at(Index offset, std::span<std::byte> into) const;
  /// Reads the `rows` of a row-major matrix as wide as `out`, which starts at element `first`.
  void gather(Index first, std::span<const RowPlace> rows, MatrixView<double> out) const;

  std::string name_;
  Descriptor descriptor_;
  Index size_ = 0;
  NpyHeader header_;
};

}  // namespace kinplace::app
