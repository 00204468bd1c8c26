#include <limits>
#include <memory>
#include <optional>

#include <fmt/format.h>

#include "distribution/staging.hpp"
#include "kernels/checks.hpp"
#include "operations/exact_total.hpp"
#include "operations/reduction.hpp"

namespace kinplace {
namespace detail {
namespace {

constexpr double no_result = std::numeric_limits<double>::quiet_NaN();

/// One rank's arguments to a total over a Distribution.
struct TotalCall {
  TotalCall(std::shared_ptr<DistributionData> distribution, MatrixView<const double> field,
            const TotalOptions& options)
      : data(std::move(distribution)),
        device(data->context->device),
        values(field),
        root(options.root) {}

  /// Collective. Starts the total without waiting for any rank.
  [[nodiscard]] std::shared_ptr<ExactTotal> start(std::string_view call, Op op,
                                                  const ExactTotal::Contribute& contribute) const {
    const std::vector<Argument> arguments{{"the operation", op},
                                          {"the count of columns", values.cols()},
                                          {"the root, which is -1 for none", root.value_or(-1)}};
    return std::make_shared<ExactTotal>(data->comm.get(), call, arguments, [&](Contribution& own) {
      require_known(op);
      require_field("the field of values", values, data->share, device);
      if (root && (*root < 0 || *root >= data->comm.size())) {
        throw ShapeError(
            fmt::format("the root is {}, but the ranks are 0 to {}", *root, data->comm.size() - 1));
      }
      contribute(own);
    });
  }

  [[nodiscard]] MatrixView<const double> own_rows() const {
    return without_ghosts(values, data->share);
  }
  /// Returns the device that holds the values, since the CPU reads host memory faster than a GPU.
  [[nodiscard]] const Device& nearest_device() const {
    return device.kind() == DeviceKind::cpu || is_on_device(device, values) ? device
                                                                            : data->context->cpu;
  }
  [[nodiscard]] const Device& cpu() const {
    return device.kind() == DeviceKind::cpu ? device : data->context->cpu;
  }
  [[nodiscard]] bool is_receiver() const { return !root || *root == data->comm.rank(); }

  std::shared_ptr<DistributionData> data;
  Device device;
  MatrixView<const double> values;
  std::optional<int> root;
};

Pending<double> begin_sum(const TotalCall& call, Op op) {
  const auto exactly = [call](Contribution& own) {
    own.add_exactly(call.nearest_device(), call.own_rows());
  };
  const auto total = call.start("total", op, [&](Contribution& own) {
    if (is_on_device(call.device, call.values)) {
      exactly(own);
    } else {
      own.estimate(call.cpu(), call.own_rows(), std::nullopt);
    }
  });
  return Pending<double>([=] {
    const double sum = total->finish_sum(op, exactly);
    return call.is_receiver() ? sum : no_result;
  });
}

Pending<double> begin_products(const TotalCall& call, MatrixView<const double> y) {
  const auto on_host = [call, y](const auto& use) {
    const HostCopy first(call.device, call.own_rows());
    const HostCopy second(call.device, without_ghosts(y, call.data->share));
    use(first.doubles(), second.doubles());
  };
  const auto total = call.start("dot", Op::sum, [&](Contribution& own) {
    require_field("the second field", y, call.data->share, call.device);
    require_shape("the second field", y, y.rows(), call.values.cols());
    on_host([&](MatrixView<const double> a, MatrixView<const double> b) {
      own.estimate(call.cpu(), a, b);
    });
  });
  return Pending<double>([=] {
    const double sum = total->finish_sum(Op::sum, [&](Contribution& own) {
      on_host([&](auto a, auto b) { own.add_products(a, b); });
    });
    return call.is_receiver() ? sum : no_result;
  });
}

Pending<double> begin_extreme_value(const TotalCall& call, Op op) {
  const auto total = call.start("total", op, [&](Contribution& own) {
    own.offer(op, reduce(call.nearest_device(), call.own_rows(), op), 0);
  });
  return Pending<double>([=] {
    const double value = total->finish().extremum(op).value;
    return call.is_receiver() ? value : no_result;
  });
}

Pending<Extremum> begin_extremum(const TotalCall& call, Op op) {
  const auto total = call.start("argmin or argmax", op, [&](Contribution& own) {
    require_shape("the field of values", call.values, call.values.rows(), 1);
    const HostCopy host(call.device, call.own_rows());
    const MatrixView<const double> values = host.doubles();
    const double best = reduce(call.cpu(), values, op);
    for (Index row = 0; row < values.rows(); ++row) {
      if (values(row, 0) == best || is_nan(values(row, 0))) {
        own.offer(op, values(row, 0), call.data->share.entities[row]);
      }
    }
  });
  return Pending<Extremum>([=] {
    const Extremum found = total->finish().extremum(op);
    return call.is_receiver() ? found : Extremum{.value = no_result};
  });
}

}  // namespace
}  // namespace detail

Pending<double> Distribution::begin_total(Field<const double> values, Op op,
                                          const TotalOptions& options) {
  const detail::TotalCall call(data_, values, options);
  return op == Op::min || op == Op::max ? detail::begin_extreme_value(call, op)
                                        : detail::begin_sum(call, op);
}

Pending<double> Distribution::begin_dot(Field<const double> x, Field<const double> y,
                                        const TotalOptions& options) {
  return detail::begin_products({data_, x, options}, y);
}

Pending<Extremum> Distribution::begin_argmin(Field<const double> values,
                                             const TotalOptions& options) {
  return detail::begin_extremum({data_, values, options}, Op::min);
}

Pending<Extremum> Distribution::begin_argmax(Field<const double> values,
                                             const TotalOptions& options) {
  return detail::begin_extremum({data_, values, options}, Op::max);
}

double Distribution::total(Field<const double> values, Op op, const TotalOptions& options) {
  return begin_total(values, op, options).wait();
}

double Distribution::dot(Field<const double> x, Field<const double> y,
                         const TotalOptions& options) {
  return begin_dot(x, y, options).wait();
}

Extremum Distribution::argmin(Field<const double> values, const TotalOptions& options) {
  return begin_argmin(values, options).wait();
}

Extremum Distribution::argmax(Field<const double> values, const TotalOptions& options) {
  return begin_argmax(values, options).wait();
}

}  // namespace kinplace
