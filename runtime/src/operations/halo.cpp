#include <stdexcept>
#include <utility>

#include <kinplace/runtime/halo.hpp>

#include "distribution/card_rows.hpp"
#include "distribution/snapshot.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

class HaloExchange {
 public:
  HaloExchange(const DistributionData& data, const AnyField& field)
      : made_for_(data, "Halo"), field_(read_only(field)) {
    ResidentKernels* card = nullptr;
    require_agreement(data.comm.get(), "Halo", {{"the bytes in a row", row_bytes(field)}}, [&] {
      const Share& share = data.share;
      require_field("the field, with its ghosts,", field_, {share.row_count(), share.row_count()},
                    made_for_.device());
      require_apart(rows_of(field_, 0, 0), field_);
      card = card_of(made_for_.device(), field_);
      rows_ = data.halo.rows;
      const AnyField ghosts = rows_of(field, share.entity_count(), std::ssize(share.ghosts));
      const Router& router = data.halo.router;
      messages_ = {made_for_.comm(), card, router.incoming(), router.outgoing(), field_, &ghosts};
    });
    made_for_.expect_copies(card != nullptr);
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
    made_for_.copy([&] { messages_.pack(field_, rows_); });
    messages_.start();
    is_under_way_ = true;
  }

  void wait() {
    if (!std::exchange(is_under_way_, false)) {
      throw std::logic_error("this Halo has no exchange to wait for");
    }
    messages_.requests().block();
    made_for_.copy([&] { messages_.deliver(); });
  }

 private:
  Snapshot made_for_;
  AnyConstField field_;
  RowList rows_;  ///< The own rows that are ghosts elsewhere.
  RowMessages messages_;
  bool is_under_way_ = false;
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
