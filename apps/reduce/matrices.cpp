#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "partition/text/input_limits.hpp"
#include "reduce/matrix_csv.hpp"
#include "reduce/npy_file.hpp"
#include "reduce/steps.hpp"

namespace kinplace::app {
namespace {

void require_fitting_shape(const PlannedShare& share, const std::string& file,
                           std::span<const Index> shape, Index width) {
  const bool is_stack = shape.size() == 3 && shape[0] == share.parent_count;
  // An empty stack has no data, so the file's size does not bound the result's width.
  if (is_stack && shape[0] == 0 && std::cmp_greater(shape[1], max_columns)) {
    throw InputError(fmt::format("{}: W has shape {}, so it is empty but claims over {} rows", file,
                                 npy_shape_text(shape), max_columns));
  }
  if ((shape.size() == 2 || is_stack) && shape.back() == width && shape[shape.size() - 2] > 0) {
    return;
  }
  throw InputError(fmt::format(
      "{0}: W has shape {1} and the values have shape ({2}, {3}); W must be (m, {3}), or "
      "({4}, m, {3}) with a matrix for each of the {4} parents",
      file, npy_shape_text(shape), share.entity_count, width, share.parent_count));
}

/// Collective.
Matrices load_npy(const PlannedShare& share, const NpyFile& file, Index width) {
  const std::vector<Index>& shape = file.shape();
  share.comm.together([&] { require_fitting_shape(share, file.name(), shape, width); });
  const bool is_per_family = share.comm.broadcast(shape.size() == 3);
  std::vector<std::int64_t> rows =
      is_per_family ? share.family_positions() : std::vector<std::int64_t>();
  return share.comm.together([&] {
    if (!is_per_family) {
      rows.resize(shape[0]);
      std::iota(rows.begin(), rows.end(), 0);
    }
    return Matrices{file.read_rows(rows), shape[shape.size() - 2], width, is_per_family};
  });
}

Matrices load_csv(const PlannedShare& share, const std::filesystem::path& path, Index width,
                  const std::vector<std::string>& value_names, const ReadOptions& options) {
  const Communicator& comm = share.comm;
  std::vector<double> elements;
  collectively(comm.get(), [&] {
    if (comm.is_root()) {
      CsvMatrix matrix = read_matrix_csv(path, options, value_names);
      require_fitting_shape(share, matrix.file_name, std::array{matrix.rows, matrix.cols}, width);
      elements = std::move(matrix.elements);
    }
  });
  Matrices matrices{{}, comm.broadcast(std::ssize(elements) / width), width, false};
  collectively(comm.get(), [&] { matrices.elements = Table(matrices.rows, width); });
  std::ranges::copy(elements, matrices.elements.elements().begin());
  comm.broadcast_bytes(std::as_writable_bytes(matrices.elements.elements()));
  return matrices;
}

}  // namespace

Factors Matrices::factors() const {
  return transposed(is_per_family ? Factors::each(elements.elements(), elements.rows(), rows, cols)
                                  : Factors::shared(elements.view()));
}

Matrices load_matrices(const PlannedShare& share, const std::filesystem::path& path, Index width,
                       const std::vector<std::string>& value_names, const ReadOptions& options) {
  if (!share.comm.broadcast(share.comm.is_root() && is_npy(path))) {
    return load_csv(share, path, width, value_names, options);
  }
  return load_npy(share, NpyFile::open_everywhere(share.comm, path), width);
}

}  // namespace kinplace::app
