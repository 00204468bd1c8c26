#include <stdexcept>
#include <utility>
#include <vector>

#include <kinplace/runtime/halo.hpp>

#include "distribution/snapshot.hpp"
#include "distribution/staging.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

class HaloExchange {
 public:
  HaloExchange(const DistributionData& data, const AnyField& field)
      : made_for_(data, "Halo"), field_(read_only(field)), ghosts_(field), size_(row_bytes(field)) {
    bool on_device = false;
    require_agreement(data.comm.get(), "Halo", {{"the bytes in a row", size_}}, [&] {
      const Share& share = data.share;
      require_field("the field, with its ghosts,", field_, {share.row_count(), share.row_count()},
                    made_for_.device());
      require_apart(rows_of(field_, 0, 0), field_);
      on_device = is_on_device(made_for_.device(), field_);
      ghosts_ = rows_of(field, share.entity_count(), std::ssize(share.ghosts));
      routes_ = HaloRoutes(data.halo);
      sent_.resize(routes_.rows.size() * size_);
      received_.resize(on_device || !is_dense(ghosts_) ? ghosts_.rows * size_ : 0);
    });
    made_for_.expect_copies(on_device);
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
    made_for_.require_current();
    if (is_under_way_) {
      throw std::logic_error("this Halo's last exchange has not been waited for");
    }
    made_for_.copy([&] { gather_rows(made_for_.device(), field_, routes_.rows, sent_.data()); });
    start_transfer(made_for_.comm(), routes_.to_ghosts, sent_.data(), routes_.to_owners,
                   received_.empty() ? ghosts_.data : received_.data(), size_, requests_);
    is_under_way_ = true;
  }

  void wait() {
    if (!std::exchange(is_under_way_, false)) {
      throw std::logic_error("this Halo has no exchange to wait for");
    }
    requests_.block();
    made_for_.copy([&] {
      if (!received_.empty()) {
        unpack_rows(made_for_.device(), received_.data(), ghosts_);
      }
    });
  }

 private:
  Snapshot made_for_;
  HaloRoutes routes_;
  AnyConstField field_;
  AnyField ghosts_;
  Index size_;
  bool is_under_way_ = false;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;  ///< Empty if MPI receives straight into the ghosts' rows.
  Requests requests_;
};

}  // namespace detail

Halo::Halo(const Distribution& distribution, AnyField field)
    : exchange_(std::make_unique<detail::HaloExchange>(distribution.data(), field)) {}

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
