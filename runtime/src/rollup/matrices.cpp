#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/roll_up.hpp>

#include "partition/text/input_limits.hpp"
#include "rollup/block_rows.hpp"
#include "rollup/matrix_csv.hpp"
#include "rollup/npy_file.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The counts that a file of matrices must fit.
struct MatrixNeeds {
  Index entities;
  Index parents;
  Index width;

  void require(const std::string& file, std::span<const Index> shape) const {
    const bool is_stack = shape.size() == 3 && shape[0] == parents;
    // An empty stack has no data, so the file's size does not bound the result's width.
    if (is_stack && shape[0] == 0 && std::cmp_greater(shape[1], max_columns)) {
      throw InputError(fmt::format("{}: W has shape {}, so it is empty but claims over {} rows",
                                   file, npy_shape_text(shape), max_columns));
    }
    if ((shape.size() == 2 || is_stack) && shape.back() == width && shape[shape.size() - 2] > 0) {
      return;
    }
    throw InputError(fmt::format(
        "{0}: W has shape {1} and the values have shape ({2}, {3}); W must be (m, {3}), or "
        "({4}, m, {3}) with a matrix for each of the {4} parents",
        file, npy_shape_text(shape), entities, width, parents));
  }
};

/// Collective. Reads one matrix on rank 0, and sends it to all ranks.
Matrices share_matrix(const Communicator& comm, Index width, const std::function<Table()>& read) {
  Table matrix = comm.together([&] { return comm.is_root() ? read() : Table(); });
  const Index rows = comm.broadcast(matrix.rows());
  comm.together([&] { matrix = comm.is_root() ? std::move(matrix) : Table(rows, width); });
  comm.broadcast_bytes(std::as_writable_bytes(matrix.elements()));
  return {std::move(matrix), rows, width, false};
}

}  // namespace
}  // namespace detail

Factors Matrices::factors() const {
  return transposed(is_per_family ? Factors::each(elements.elements(), elements.rows(), rows, cols)
                                  : Factors::shared(elements.view()));
}

Matrices read_matrices(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                       const Distribution& distribution, const Values& values,
                       const ReadOptions& options) {
  const detail::Communicator& comm = hierarchy.comm();
  const detail::MatrixNeeds needs{hierarchy.entity_count(),
                                  comm.combine(std::ssize(distribution.parents()), MPI_SUM),
                                  values.cells.cols()};
  if (!comm.broadcast(comm.is_root() && detail::is_npy(path))) {
    return detail::share_matrix(comm, needs.width, [&] {
      const detail::CsvMatrix csv = detail::read_matrix_csv(path, options, values.names);
      needs.require(csv.file_name, std::array{csv.rows, csv.cols});
      Table matrix(csv.rows, csv.cols);
      std::ranges::copy(csv.elements, matrix.elements().begin());
      return matrix;
    });
  }
  const auto file = detail::NpyFile::open_everywhere(comm, path);
  comm.together([&] { needs.require(file.name(), file.shape()); });
  if (file.shape().size() == 2) {
    return detail::share_matrix(comm, needs.width, [&] { return file.read_all(); });
  }
  const std::vector<EntityId> numbers =
      detail::ParentNumbers(hierarchy, distribution).of(distribution.families());
  Table elements = file.fetch(comm, numbers);
  comm.together([&] { elements.pin(distribution.device()); });
  return {std::move(elements), file.shape()[1], needs.width, true};
}

}  // namespace kinplace
