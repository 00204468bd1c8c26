#include <array>
#include <limits>
#include <memory>
#include <optional>

#include "distribution/staging.hpp"
#include "kernels/checks.hpp"
#include "operations/exact_total.hpp"
#include "operations/reduction.hpp"

namespace kinplace::detail {
namespace {

/// One rank's part in a total, dot product or extremum over a Distribution.
template <class T>
class FieldTotal {
 public:
  /// Checks the arguments and summarises this rank's rows. It does not communicate.
  FieldTotal(const DistributionData& data, const TotalCall<T>& call)
      : data_(data),
        device_(data.context->device),
        call_(call),
        total_(data.comm.get(), names[static_cast<int>(call.kind)], number_type<T>, call.op,
               call.x.cols(), call.options.root) {
    total_.summarise([&](Summary& own) {
      check_arguments();
      call_.x = without_ghosts(call.x, data.share);
      call_.y = without_ghosts(call.y, data.share);
      is_sum() ? add_sum(own) : offer_extreme(own);
    });
  }

  [[nodiscard]] ExactTotal& total() { return total_; }

  /// Collective.
  [[nodiscard]] BasicExtremum<T> finish() {
    BasicExtremum<T> found;
    if (is_sum()) {
      found.value = total_.finish_sum<T>(
          call_.op, [&] { return on_host([](const SumTerms<T>& own) { return own.exactly(); }); });
    } else {
      const Summary& all = total_.finish();
      found.value = extreme_value<T>(call_.op, all.best[0]);
      found.entity = all.count > 0 ? std::optional(all.best[1]) : std::nullopt;
    }
    const bool is_receiver = call_.options.root.value_or(data_.comm.rank()) == data_.comm.rank();
    return is_receiver ? found : BasicExtremum<T>{std::numeric_limits<T>::quiet_NaN()};
  }

 private:
  static constexpr std::array<std::string_view, 3> names{"total", "dot", "argmin or argmax"};

  [[nodiscard]] bool is_sum() const { return combining_op(call_.op) == Op::sum; }
  [[nodiscard]] const Device& cpu() const {
    return device_.kind() == DeviceKind::cpu ? device_ : data_.context->cpu;
  }

  void check_arguments() const {
    require_known(call_.op, number_type<T>);
    require_field("the field of values", call_.x, data_.share, device_);
    require_root(call_.options.root, data_.comm.size());
    if (call_.kind == TotalKind::dot) {
      require_field("the second field", call_.y, data_.share, device_);
      require_shape("the second field", call_.y, call_.y.rows(), call_.x.cols());
    } else if (call_.kind == TotalKind::extremum) {
      require_shape("the field of values", call_.x, call_.x.rows(), 1);
    }
  }

  /// Returns use(terms), with the fields copied to the host if they are on a GPU.
  template <class Use>
  auto on_host(const Use& use) const {
    const bool is_dot = call_.kind == TotalKind::dot;
    const HostCopy x(device_, call_.x);
    const HostCopy y(device_, is_dot ? call_.y : MatrixView<const T>());
    const auto view = [](const HostCopy& copy) -> MatrixView<const T> {
      return NumberField(copy.field(), number_type<T>).as<T>();
    };
    return use(SumTerms<T>{cpu(), view(x), is_dot ? std::optional(view(y)) : std::nullopt});
  }

  void add_sum(Summary& own) const {
    if constexpr (std::is_same_v<T, double>) {
      if (call_.kind == TotalKind::reduction && is_on_device(device_, call_.x)) {
        own.count = call_.x.rows() * call_.x.cols();
        for (const double term : reduce_all(device_, {.x = call_.x}, Op::sum).terms(0)) {
          own.add({term, 0, 0});
        }
        return;
      }
    }
    on_host([&](const SumTerms<T>& terms) { terms.add_to(own); });
  }

  void offer_extreme(Summary& own) const {
    // The CPU reads host memory faster than a GPU does.
    const T best = reduce(is_on_device(device_, call_.x) ? device_ : cpu(), call_.x, call_.op);
    const std::int64_t key = extreme_key(call_.op, best);
    own.count = call_.x.rows();
    own.offer(key, worst_key);
    if (call_.kind == TotalKind::extremum) {
      on_host([&](const SumTerms<T>& values) {
        for (Index row = 0; row < values.x.rows(); ++row) {
          if (extreme_key(call_.op, values.x(row, 0)) == key) {
            own.offer(key, data_.share.entities[row]);
          }
        }
      });
    }
  }

  const DistributionData& data_;
  Device device_;
  TotalCall<T> call_;
  ExactTotal total_;
};

}  // namespace

template <class T>
BasicExtremum<T> TotalCall<T>::run(const Data& data) const {
  FieldTotal<T> own(*data, *this);
  own.total().reduce();
  return own.finish();
}

template <class T>
std::function<BasicExtremum<T>()> TotalCall<T>::begin(const Data& data) const {
  const auto own = std::make_shared<FieldTotal<T>>(*data, *this);
  own->total().start();
  return [own, kept_alive = data] { return own->finish(); };
}

template struct TotalCall<float>;
template struct TotalCall<double>;
template struct TotalCall<std::int64_t>;

}  // namespace kinplace::detail
