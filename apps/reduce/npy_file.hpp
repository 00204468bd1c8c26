#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/hardware/table.hpp"
#include "common/library.hpp"
#include "partition/text/descriptor.hpp"
#include "reduce/npy_header.hpp"
#include "reduce/row_places.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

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
