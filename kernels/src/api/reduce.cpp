// Translates every kind of reduction into a Fold, the one form that back ends implement.
#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include <kinplace/kernels/reduce.hpp>

#include "api/key_pattern.hpp"
#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"

namespace kinplace::detail {
namespace {

bool gives_indices(FoldOp op) {
  return op == FoldOp::argmin || op == FoldOp::argmax;
}

FoldOp index_op(Op op) {
  return op == Op::min ? FoldOp::argmin : FoldOp::argmax;
}

template <class T>
FoldOp value_op(Op op) {
  if (op == Op::mean && std::is_integral_v<T>) {
    throw ShapeError("integers have no mean; take their sum and divide it");
  }
  if (op == Op::min || op == Op::max) {
    return op == Op::min ? FoldOp::min : FoldOp::max;
  }
  return FoldOp::sum;
}

/// Runs the fold, and then turns its sums into means, or empty sums into +0.
template <class T>
void run(const Device& device, const Fold<T>& job, Op op) {
  require_reachable(device, {job.x.data(), job.y.data(), job.out.data(), job.indices.data()});
  device.backend().fold(job);
  if constexpr (std::is_floating_point_v<T>) {
    if ((job.op == FoldOp::sum || job.op == FoldOp::dot) && job.out.rows() * job.out.cols() > 0) {
      device.backend().finish_sums(
          Sums<T>{op, job.segments, job.whole ? job.x.cols() : 1, job.out});
    }
  }
}

/// Returns whether the elements are evenly spaced in row-major order, and so form one vector.
template <class T>
bool is_one_run(MatrixView<const T> x) {
  return x.rows() <= 1 || x.cols() <= 1 || x.row_stride() == x.cols() * x.col_stride();
}

template <class T>
MatrixView<const T> as_column(MatrixView<const T> x) {
  return {{}, x.data(), x.rows() * x.cols(), 1, x.cols() == 1 ? x.row_stride() : x.col_stride(), 1};
}

template <class T>
void fold_all(const Device& device, Fold<T> job, Op op) {
  if (!gives_indices(job.op) && job.x.col_stride() > job.x.row_stride()) {
    job.x = transposed(job.x);
    job.y = transposed(job.y);
  }
  job.whole = !is_one_run(job.x) || !is_one_run(job.y);
  if (!job.whole) {
    job.x = as_column(job.x);
    job.y = as_column(job.y);
  }
  const std::array<Index, 2> all_rows{0, job.x.rows()};
  job.segments = {.offsets = all_rows};
  run(device, job, op);
}

template <class T>
MatrixView<T> as_row(MatrixView<T> results, Index count, Each each) {
  if (results.rows() == 1 && results.cols() == count) {
    return results;
  }
  if (results.cols() == 1 && results.rows() == count) {
    return transposed(results);
  }
  throw ShapeError("the result is " + shape_text(results.rows(), results.cols()) +
                   " but must be one row or column of " + std::to_string(count) +
                   ", one for each " + (each == Each::row ? "row" : "column"));
}

template <class T>
void require_output(const Fold<T>& job, const Footprint& out) {
  require_shape("the result", {out.rows, out.cols}, job.segments.count(), job.x.cols());
  require_separate({job.x, job.y, as_matrix(job.segments.offsets), as_matrix(job.segments.rows)},
                   out);
}

template <class T>
void require_output(const Fold<T>& job) {
  require_output(job, gives_indices(job.op) ? Footprint(job.indices) : Footprint(job.out));
}

template <class T>
void fold_by(const Device& device, Fold<T> job, Each each, Op op) {
  if (each == Each::row) {
    job.x = transposed(job.x);
    job.y = transposed(job.y);
  }
  if (gives_indices(job.op)) {
    job.indices = as_row(job.indices, job.x.cols(), each);
  } else {
    job.out = as_row(job.out, job.x.cols(), each);
  }
  const std::array<Index, 2> all_rows{0, job.x.rows()};
  job.segments = {.offsets = all_rows};
  require_output(job);
  run(device, job, op);
}

template <class T>
void fold_by(const Device& device, Fold<T> job, const Segments& segments, Op op) {
  job.segments = segments;
  require_segments(segments, job.x.rows());
  require_output(job);
  run(device, job, op);
}

template <class T>
std::vector<T> gather(MatrixView<const T> x, std::span<const Index> rows) {
  std::vector<T> copy;
  copy.reserve(rows.size() * x.cols());
  for (const Index row : rows) {
    for (Index col = 0; col < x.cols(); ++col) {
      copy.push_back(x(row, col));
    }
  }
  return copy;
}

/// Folds a sorted copy of the rows, because there are too many for the 32-bit indices of Segments.
template <class T>
void fold_wide_rows(const Device& device, Fold<T> job, std::span<const Index> rows, Op op) {
  require_on_host("operands with so many keys", {job.x.data(), job.y.data(), job.indices.data()});
  const std::vector<T> x = gather(job.x, rows);
  const std::vector<T> y = gather(job.y, rows);
  job.x = row_major(x, job.x.rows(), job.x.cols());
  job.y = row_major(y, job.y.rows(), job.y.cols());
  run(device, job, op);
  for (Index segment = 0; segment < job.indices.rows(); ++segment) {
    for (Index col = 0; col < job.indices.cols(); ++col) {
      Index& index = job.indices(segment, col);
      index = index < 0 ? index : rows[index];
    }
  }
}

template <class T>
void fold_by(const Device& device, Fold<T> job, const KeyPattern& pattern, Op op) {
  const SortedKeys& keys = pattern.sorted();
  job.segments = {.offsets = keys.offsets, .rows = keys.rows};
  if (job.segments.positions() != job.x.rows()) {
    throw ShapeError("there are " + std::to_string(job.segments.positions()) + " keys for " +
                     std::to_string(job.x.rows()) + " rows");
  }
  require_output(job);
  if (keys.wide_rows.empty()) {
    run(device, job, op);
  } else {
    fold_wide_rows(device, job, keys.wide_rows, op);
  }
}

template <class T>
void fold_groups(const Device& device, const Fold<T>& job, const Groups& groups, Op op) {
  std::visit([&](const auto& by) { fold_by(device, job, by, op); }, groups);
}

template <class T>
MatrixView<T> only(T& result) {
  return {{}, &result, 1, 1, 1, 1};
}

}  // namespace

template <class T>
Estimate estimate_sum(const Device& device, MatrixView<const T> x,
                      const std::optional<MatrixView<const T>>& y) {
  Estimate found{.error_bound = 0};
  if (x.rows() > 0 && x.cols() > 0) {
    fold_all<T>(
        device,
        {.op = y ? FoldOp::dot : FoldOp::sum, .x = x, .y = y.value_or(x), .estimate = &found},
        Op::sum);
  }
  return found;
}

template Estimate estimate_sum(const Device&, MatrixView<const float>,
                               const std::optional<MatrixView<const float>>&);
template Estimate estimate_sum(const Device&, MatrixView<const double>,
                               const std::optional<MatrixView<const double>>&);

template <class T>
LongDot unrounded_sum(const Device& gpu, MatrixView<const T> x,
                      const std::optional<MatrixView<const T>>& y) {
  LongDot sum;
  fold_all<T>(gpu,
              {.op = y ? FoldOp::dot : FoldOp::sum, .x = x, .y = y.value_or(x), .unrounded = &sum},
              Op::sum);
  return sum;
}

template LongDot unrounded_sum(const Device&, MatrixView<const float>,
                               const std::optional<MatrixView<const float>>&);
template LongDot unrounded_sum(const Device&, MatrixView<const double>,
                               const std::optional<MatrixView<const double>>&);
template LongDot unrounded_sum(const Device&, MatrixView<const Index>,
                               const std::optional<MatrixView<const Index>>&);

void throw_overflow(Index segment, Index col) {
  throw OverflowError("the exact result (" + std::to_string(segment) + ", " + std::to_string(col) +
                      ") does not fit in a 64-bit integer");
}

template <class T>
T Reductions<T>::reduce(const Device& device, In x, Op op) {
  T result{};
  fold_all<T>(device, {.op = value_op<T>(op), .x = x, .out = only(result)}, op);
  return result;
}

template <class T>
T Reductions<T>::dot(const Device& device, In x, In y) {
  // A row vector and a column vector of the same length may be multiplied.
  if (std::min(x.rows(), x.cols()) <= 1 && y.rows() == x.cols() && y.cols() == x.rows()) {
    y = transposed(y);
  }
  require_shape("the second operand", y, x.rows(), x.cols());
  T result{};
  fold_all<T>(device, {.op = FoldOp::dot, .x = x, .y = y, .out = only(result)}, Op::sum);
  return result;
}

template <class T>
Index Reductions<T>::locate(const Device& device, In x, Op op) {
  Index result = -1;
  fold_all<T>(device, {.op = index_op(op), .x = x, .indices = only(result)}, op);
  return result;
}

template <class T>
void Reductions<T>::reduce(const Device& device, In x, const Groups& groups, Op op,
                           MatrixView<T> out) {
  fold_groups<T>(device, {.op = value_op<T>(op), .x = x, .out = out}, groups, op);
}

template <class T>
void Reductions<T>::dot(const Device& device, In x, In y, const Groups& groups, MatrixView<T> out) {
  require_shape("the second operand", y, x.rows(), x.cols());
  fold_groups<T>(device, {.op = FoldOp::dot, .x = x, .y = y, .out = out}, groups, Op::sum);
}

template <class T>
void Reductions<T>::locate(const Device& device, In x, const Groups& groups, Op op,
                           MatrixView<Index> out) {
  fold_groups<T>(device, {.op = index_op(op), .x = x, .indices = out}, groups, op);
}

template struct Reductions<float>;
template struct Reductions<double>;
template struct Reductions<std::int64_t>;

}  // namespace kinplace::detail

namespace kinplace {

double reduce(const Device& device, std::span<const double> values, Op op) {
  return detail::Reductions<double>::reduce(device, detail::as_matrix(values), op);
}

}  // namespace kinplace
