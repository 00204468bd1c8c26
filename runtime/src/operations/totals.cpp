#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>

#include "distribution/staging.hpp"
#include "kernels/checks.hpp"
#include "operations/exact_total.hpp"
#include "operations/reduction.hpp"

namespace kinplace::detail {
namespace {

IdOrder order_by_id(ResidentKernels& card, std::span<const EntityId> ids) {
  std::vector<std::int32_t> rows(ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::int32_t row) { return ids[row]; });
  std::vector<std::int32_t> places(rows.size());
  for (std::int32_t place = 0; place < std::ssize(rows); ++place) {
    places[rows[place]] = place;
  }
  return {std::move(rows), {card, places}};
}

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
      is_sum() ? terms().add_to(own) : offer_extreme(own);
    });
  }

  [[nodiscard]] ExactTotal& total() { return total_; }

  /// Collective.
  [[nodiscard]] BasicExtremum<T> finish() {
    BasicExtremum<T> found;
    if (is_sum()) {
      found.value = total_.finish_sum<T>(call_.op, [&] { return terms().exactly(); });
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

  /// The CPU reads host memory faster than a GPU does, so a GPU takes only its own fields.
  [[nodiscard]] SumTerms<T> terms() const {
    const bool is_dot = call_.kind == TotalKind::dot;
    const bool on_card =
        is_on_device(device_, call_.x) || (is_dot && is_on_device(device_, call_.y));
    return {on_card ? device_ : cpu(), call_.x, is_dot ? std::optional(call_.y) : std::nullopt};
  }

  void offer_extreme(Summary& own) const {
    own.count = call_.x.rows();
    const bool names_entity = call_.kind == TotalKind::extremum;
    if (ResidentKernels* const card = names_entity ? card_of(device_, call_.x) : nullptr) {
      offer_from(*card, own);
      return;
    }
    const std::int64_t key = extreme_key(call_.op, reduce(terms().device, call_.x, call_.op));
    own.offer(key, worst_key);
    for (Index row = 0; names_entity && row < call_.x.rows(); ++row) {
      if (extreme_key(call_.op, call_.x(row, 0)) == key) {
        own.offer(key, data_.share.entities[row]);
      }
    }
  }

  /// Labels the rows in the order of their ids, so that the GPU settles ties.
  void offer_from(ResidentKernels& card, Summary& own) const {
    const IdOrder& order =
        data_.kept.by_id.get(card, [&] { return order_by_id(card, data_.share.entities); });
    const std::array<Index, 2> all_rows{0, call_.x.rows()};
    std::array<Index, 1> place{};
    device_.backend().fold(Fold<T>{.op = call_.op == Op::min ? FoldOp::argmin : FoldOp::argmax,
                                   .x = call_.x,
                                   .segments = {all_rows},
                                   .indices = row_major(place, 1, 1),
                                   .labels = order.places.data()});
    const std::int32_t row = order.rows[place[0]];
    T best{};
    card.download(std::as_writable_bytes(std::span(&best, 1)), &call_.x(row, 0));
    own.offer(extreme_key(call_.op, best), data_.share.entities[row]);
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
