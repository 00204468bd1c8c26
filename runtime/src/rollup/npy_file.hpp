#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/runtime/table.hpp>

#include "partition/text/descriptor.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
/// The most bytes read for a header, which is more than any plain array needs.
inline constexpr std::size_t npy_header_limit = 1 << 16;

struct NpyHeader {
  std::vector<Index> shape;
  bool fortran_order = false;
  bool is_integer = false;
  Index data_offset = 0;
  Index element_size = 0;
  /// Converts the stored elements at `from` to fill `to`. Returns false if one was rounded.
  bool (*convert)(const std::byte* from, std::span<double> to) = nullptr;
};

/// Parses a file's first bytes. Throws InputError unless they describe an array of real numbers.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view start, const std::string& file);

/// Returns the .npy header for a row-major matrix of doubles.
[[nodiscard]] std::string make_npy_header(Index rows, Index cols);

/// Formats a shape as NumPy does: "(3, 4)" or "(3,)".
[[nodiscard]] std::string npy_shape_text(std::span<const Index> shape);

/// Returns whether the file has NumPy's extension or magic bytes. A pipe is not opened.
[[nodiscard]] bool is_npy(const std::filesystem::path& path);

/// A NumPy .npy file. Every failure is an InputError.
class NpyFile {
 public:
  /// Opens the file, and checks that it is as long as its header says.
  explicit NpyFile(const std::filesystem::path& path);
  /// Collective. Opens the file on all ranks, and checks that their sizes and sampled bytes agree.
  static NpyFile open_everywhere(const Communicator& comm, const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return header_.shape; }
  [[nodiscard]] bool holds_integers() const { return header_.is_integer; }

  // An array has one to three axes here. A row is all that has one index on the first of them.

  [[nodiscard]] Table read_all() const;
  /// Collective. Returns the wanted rows, of which those past the array's end stay uninitialised.
  /// Each rank reads one contiguous part of the rows, and passes them on.
  [[nodiscard]] Table fetch(const Communicator& comm, std::span<const std::int64_t> wanted) const;

 private:
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// Returns the number of bytes read, which is less than requested only at the end of the file.
  std::size_t read_at(Index offset, std::span<std::byte> into) const;
  [[nodiscard]] Index row_size() const;
  void read_elements(Index first, std::span<std::byte> into) const;
  /// Fills `into` with the rows from `first` on, as they are stored but in row-major order.
  void read_rows(Index first, std::span<std::byte> into) const;
  /// `row` is for the error alone, and is not even loaded otherwise.
  void convert_row(const Index& row, const std::byte* stored, std::span<double> to) const;

  std::string name_;
  Descriptor descriptor_;
  Index size_ = 0;
  NpyHeader header_;
};

}  // namespace kinplace::detail
