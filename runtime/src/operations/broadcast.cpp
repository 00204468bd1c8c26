#include <memory>
#include <utility>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Sends parents' rows to their children, using the routes of reduce_to_parents in reverse.
class Broadcast {
 public:
  Broadcast(std::shared_ptr<DistributionData> data, const AnyConstField& values,
            const AnyField& out)
      : data_(std::move(data)), device_(data_->context->device), out_(out), size_(row_bytes(out)) {
    const Router& router = data_->pattern.router;
    require_agreement(data_->comm.get(), "broadcast_to_children", {{"the bytes in a row", size_}},
                      [&] { check_and_pack(values); });
    start_transfer(data_->comm, router.incoming(), sent_.data(), router.outgoing(),
                   received_.data(), size_, requests_);
  }

  void finish() {
    requests_.wait();
    data_->comm.together([&] { fill_children(); });
  }

 private:
  void check_and_pack(const AnyConstField& values) {
    const Pattern& pattern = data_->pattern;
    const Index parents = std::ssize(pattern.parents);
    require_field("the field of the parents' values", values, {parents, parents}, device_);
    require_field("the result", read_only(out_), data_->share, device_);
    require_same_rows(values, read_only(out_));
    require_apart(values, read_only(out_));

    std::vector<std::int32_t> rows;
    rows.reserve(pattern.merge_of_arrival.size() + pattern.targets.size());
    for (const std::int32_t merge : pattern.merge_of_arrival) {
      rows.push_back(pattern.merged_rows[merge]);
    }
    for (const std::int32_t target : pattern.targets) {
      if (target >= 0) {
        rows.push_back(target);
      }
    }
    sent_.resize(rows.size() * size_);
    gather_rows(device_, values, rows, sent_.data());
    received_.resize(pattern.outgoing_count() * size_);
  }

  /// Writes the children's rows from the last family to the first, so the lowest parent id wins.
  void fill_children() const {
    const HostCopy host(device_, read_only(out_));
    const std::byte* own = sent_.data() + sent_.size();
    for (Index family = data_->share.children.count() - 1; family >= 0; --family) {
      const std::int32_t target = data_->pattern.targets[family];
      const std::byte* row = target >= 0 ? own -= size_ : received_.data() + ~target * size_;
      for (const std::int32_t child : data_->share.children[family]) {
        unpack_row(row, host.field(), child);
      }
    }
    host.write_back();
  }

  std::shared_ptr<DistributionData> data_;
  Device device_;
  AnyField out_;
  Index size_;
  /// The rows to send, followed by those for the families that lie wholly on this rank.
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
  Requests requests_;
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
