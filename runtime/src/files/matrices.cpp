#include "files/matrices.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "files/npy_file.hpp"
#include "formats/csv/matrix_csv.hpp"
#include "model/input_limits.hpp"

namespace kinplace::detail {
namespace {

void require_fitting_shape(const DistributionData& data, const std::string& file,
                           std::span<const Index> shape, Index width) {
  const bool is_stack = shape.size() == 3 && shape[0] == data.parent_count;
  // With no parents, the file's size does not vouch for the width of the result.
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
      file, npy_shape_text(shape), data.entity_count, width, data.parent_count));
}

Matrices read_npy(const DistributionData& data, const NpyFile& file, Index width) {
  const std::vector<Index>& shape = file.shape();
  require_fitting_shape(data, file.name(), shape, width);
  if (shape.size() == 3) {
    return {file.read_rows(data.share.family_numbers), shape[1], width, true};
  }
  std::vector<std::int64_t> all_rows(shape[0]);
  std::iota(all_rows.begin(), all_rows.end(), 0);
  return {file.read_rows(all_rows), shape[0], width, false};
}

Matrices load_csv(const DistributionData& data, const std::filesystem::path& path, Index width,
                  const std::vector<std::string>& value_names, const ReadOptions& options) {
  const Communicator& comm = data.comm;
  std::vector<double> elements;
  collectively(comm.get(), [&] {
    if (comm.is_root()) {
      CsvMatrix matrix = read_matrix_csv(path, options, value_names);
      require_fitting_shape(data, matrix.file_name, std::array{matrix.rows, matrix.cols}, width);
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

Matrices load_matrices(const DistributionData& data, const std::filesystem::path& path, Index width,
                       const std::vector<std::string>& value_names, const ReadOptions& options) {
  if (!data.comm.broadcast(data.comm.is_root() && is_npy(path))) {
    return load_csv(data, path, width, value_names, options);
  }
  const NpyFile file = NpyFile::open_everywhere(data.comm, path);
  Matrices matrices;
  collectively(data.comm.get(), [&] { matrices = read_npy(data, file, width); });
  return matrices;
}

}  // namespace kinplace::detail
