#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

struct CsvMatrix {
  std::string file_name;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<double> elements{};  ///< The elements in row-major order.
};

/// Reads a matrix of numbers: plain CSV, space-separated as NumPy saves it, or with a header and
/// row labels as pandas and R do. Named columns are put in the order of `value_names`, the columns
/// that the matrix multiplies. Throws InputError.
[[nodiscard]] CsvMatrix read_matrix_csv(const std::filesystem::path& path,
                                        const ReadOptions& options,
                                        const std::vector<std::string>& value_names = {});

}  // namespace kinplace::detail
