#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

/// Rows of the result, each with the row that it is copied from.
struct RowPairs {
  RowList sources;
  RowList children;
};

struct BroadcastPattern {
  explicit BroadcastPattern(const DistributionData& data) {
    const Pattern& pattern = data.pattern;
    std::vector<std::int32_t> rows;
    rows.reserve(pattern.merge_of_arrival.size());
    for (const std::int32_t merge : pattern.merge_of_arrival) {
      rows.push_back(pattern.merged_rows[merge]);
    }
    sent = std::move(rows);
    local = pairs(data, true);
    arriving = pairs(data, false);
  }

  RowList sent;
  RowPairs local;     ///< The children of families that lie wholly on this rank.
  RowPairs arriving;  ///< The other children, whose sources are rows of the messages.

 private:
  /// The families ascend by id, so a child's first one is that of its lowest parent.
  static RowPairs pairs(const DistributionData& data, bool are_local) {
    std::vector<std::int32_t> sources;
    std::vector<std::int32_t> children;
    std::vector<bool> is_taken(data.share.entities.size());
    for (Index family = 0; family < data.share.children.count(); ++family) {
      const std::int32_t target = data.pattern.targets[family];
      for (const std::int32_t child : data.share.children[family]) {
        if (!is_taken[child] && (target >= 0) == are_local) {
          sources.push_back(are_local ? target : ~target);
          children.push_back(child);
        }
        is_taken[child] = true;
      }
    }
    return {std::move(sources), std::move(children)};
  }
};

namespace {

/// Sends parents' rows to their children, using the routes of reduce_to_parents in reverse. It
/// works in the memory that the result lies in.
class Broadcast {
 public:
  Broadcast(std::shared_ptr<DistributionData> data, const AnyConstField& values,
            const AnyField& out)
      : data_(std::move(data)), device_(data_->context->device), out_(out) {
    require_agreement(data_->comm.get(), "broadcast_to_children",
                      {{"the bytes in a row", row_bytes(out)}}, [&] { check_and_pack(values); });
    messages_.start();
  }

  void finish() {
    DeferredError error;
    error.attempt([&] { fill(values_->field(), data_->broadcast->local); });
    messages_.requests().wait();
    error.attempt([&] {
      fill(messages_.arrived(), data_->broadcast->arriving);
      wait_for(card_);
    });
    error.raise_everywhere(data_->comm.get());
  }

 private:
  void check_and_pack(const AnyConstField& values) {
    const Router& router = data_->pattern.router;
    const Index parents = std::ssize(data_->pattern.parents);
    require_field("the field of the parents' values", values, {parents, parents}, device_);
    require_field("the result", read_only(out_), data_->share, device_);
    require_same_rows(values, read_only(out_));
    require_apart(values, read_only(out_));

    if (!data_->broadcast) {
      data_->broadcast = std::make_shared<const BroadcastPattern>(*data_);
    }
    card_ = card_of(device_, read_only(out_));
    values_.emplace(device_, card_, values);
    messages_ = {data_->comm, card_, router.incoming(), router.outgoing(), values};
    messages_.pack(values_->field(), data_->broadcast->sent);
  }

  void fill(const AnyConstField& from, const RowPairs& rows) const {
    copy_rows(card_, from, &rows.sources, out_, &rows.children);
  }

  std::shared_ptr<DistributionData> data_;
  Device device_;
  AnyField out_;
  ResidentKernels* card_ = nullptr;
  std::optional<FieldCopy> values_;
  RowMessages messages_;
};

}  // namespace
}  // namespace detail

Pending<void> Distribution::begin_broadcast_to_children(AnyConstField values, AnyField out) {
  const auto state = std::make_shared<detail::Broadcast>(data_, values, out);
  return Pending<void>([state] { state->finish(); });
}

void Distribution::broadcast_to_children(AnyConstField values, AnyField out) {
  begin_broadcast_to_children(values, out).wait();
}

}  // namespace kinplace
