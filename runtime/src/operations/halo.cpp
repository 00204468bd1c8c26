#include <stdexcept>
#include <utility>
#include <vector>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/halo.hpp>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

class HaloExchange {
 public:
  HaloExchange(std::shared_ptr<DistributionData> data, const AnyField& field)
      : data_(std::move(data)),
        device_(data_->context->device),
        field_(read_only(field)),
        ghosts_(field),
        size_(row_bytes(field)) {
    bool on_device = false;
    require_agreement(data_->comm.get(), "Halo", {{"the bytes in a row", size_}}, [&] {
      const Share& share = data_->share;
      require_field("the field, with its ghosts,", field_, {share.row_count(), share.row_count()},
                    device_);
      require_apart(rows_of(field_, 0, 0), field_);
      on_device = is_on_device(device_, field_);
      ghosts_ = rows_of(field, share.entity_count(), std::ssize(share.ghosts));
      sent_.resize(data_->halo.rows.size() * size_);
      received_.resize(on_device || !is_dense(ghosts_) ? ghosts_.rows * size_ : 0);
    });
    copies_can_fail_ = data_->comm.combine(Index{on_device}, MPI_MAX) != 0;
  }

  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;

  ~HaloExchange() {
    DeferredError dropped;
    if (is_under_way_) {
      dropped.attempt([&] { wait(); });
    }
  }

  void begin() {
    if (data_->is_outdated) {
      throw ShapeError("the distribution has changed since this Halo was made; make a new one");
    }
    if (is_under_way_) {
      throw std::logic_error("this Halo's last exchange has not been waited for");
    }
    const ExchangePattern& halo = data_->halo;
    copy([&] { gather_rows(device_, field_, halo.rows, sent_.data()); });
    start_transfer(data_->comm, halo.router.incoming(), sent_.data(), halo.router.outgoing(),
                   received_.empty() ? ghosts_.data : received_.data(), size_, requests_);
    is_under_way_ = true;
  }

  void wait() {
    if (!std::exchange(is_under_way_, false)) {
      throw std::logic_error("this Halo has no exchange to wait for");
    }
    requests_.block();
    copy([&] {
      if (!received_.empty()) {
        unpack_rows(device_, received_.data(), ghosts_);
      }
    });
  }

 private:
  template <class Work>
  void copy(const Work& work) const {
    if (copies_can_fail_) {
      data_->comm.together(work);
    } else {
      work();
    }
  }

  std::shared_ptr<DistributionData> data_;
  Device device_;
  AnyConstField field_;
  AnyField ghosts_;
  Index size_;
  /// Whether any rank's field is on a GPU, where a failed copy must be reported to all ranks.
  bool copies_can_fail_ = false;
  bool is_under_way_ = false;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;  ///< Empty if MPI receives straight into the ghosts' rows.
  Requests requests_;
};

}  // namespace detail

Halo::Halo(const Distribution& distribution, AnyField field)
    : exchange_(std::make_unique<detail::HaloExchange>(distribution.data_, field)) {}

Halo::Halo(Halo&& other) noexcept = default;
Halo& Halo::operator=(Halo&& other) noexcept = default;
Halo::~Halo() = default;

void Halo::begin() {
  exchange_->begin();
}

void Halo::wait() {
  exchange_->wait();
}

}  // namespace kinplace
