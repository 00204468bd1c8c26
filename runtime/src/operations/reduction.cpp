#include "operations/reduction.hpp"

#include <utility>

#include <fmt/format.h>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"
#include "runtime/agreement.hpp"

namespace kinplace::detail {

Reduction::Reduction(std::string_view call, std::shared_ptr<DistributionData> distribution,
                     MatrixView<const double> values, MatrixView<double> result, Op operation,
                     const ReduceOptions& options)
    : data(std::move(distribution)),
      device(options.device.value_or(data->context->device)),
      rows{without_ghosts(values, data->share), data->share.families(), options.times,
           options.gemm},
      op(operation) {
  const auto check_own = [&] {
    require_known(op);
    require_field("the field of values", values, data->share, device);
    require_fitting_factors(rows);
    require_shape("the result", result, std::ssize(data->pattern.parents), rows.width());
    require_field("the result", result, {result.rows(), result.rows()}, device);
    require_separate(rows, result);
    require_reachable(device, rows, result);
    out.emplace(device, result);
    if (options.with_total) {
      total.emplace(combining_op(op), rows.width());
      report.total.resize(data->comm.is_root() ? rows.width() : 0);
    }
  };
  require_agreement(data->comm.get(), call,
                    {{"the width of the result", rows.width()},
                     {"the operation", op},
                     {"whether to make a total", options.with_total},
                     {"whether each family has a matrix", has_matrix_per_family()}},
                    check_own);
}

void Reduction::finish(DeferredError& error) {
  error.attempt([&] { out->write_back(); });
  error.raise_everywhere(data->comm.get());
  if (total) {
    total->reduce(data->comm.get(), 0, report.total);
  }
  const Index count = has_matrix_per_family() ? data->link_count : data->entity_count;
  for (Index col = 0; col < std::ssize(report.total); ++col) {
    report.total[col] = detail::finish(op, report.total[col], count);
  }
}

void require_known(Op op) {
  if (op != Op::sum && op != Op::min && op != Op::max && op != Op::mean) {
    throw ShapeError(fmt::format("there is no operation {}", static_cast<int>(op)));
  }
}

}  // namespace kinplace::detail
