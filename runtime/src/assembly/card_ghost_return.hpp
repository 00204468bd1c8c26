#pragma once

#include <memory>
#include <utility>

#include "assembly/combining.hpp"
#include "distribution/snapshot.hpp"
#include "kernels/resident_lists.hpp"

namespace kinplace::detail {

/// The steps of a reverse halo whose field is on a GPU.
class CardGhostReturn {
 public:
  /// `arrivals` lists, for each row that is a ghost elsewhere, its positions in `routes.rows`.
  CardGhostReturn(ResidentKernels& card, const Communicator& comm, const HaloRoutes& routes,
                  const Lists<std::int32_t>& arrivals, const NumberField& field)
      : card_(card),
        messages_(comm, &card, routes.to_owners, routes.to_ghosts, read_only(field)),
        operands_{.type = number_of(field.type),
                  .width = field.cols,
                  .results = byte_rows(field),
                  .keeps = true} {
    TermLists lists;
    for (Index target = 0; target < arrivals.count(); ++target) {
      std::ranges::copy(arrivals[target], std::back_inserter(lists.sources));
      lists.close_list(routes.rows[arrivals[target][0]]);
    }
    lists.close_level();
    lists_ = card.lists().keep(lists);
  }

  [[nodiscard]] RowMessages& messages() { return messages_; }

  void pack(const AnyConstField& ghosts) {
    copy_rows(&card_, ghosts, nullptr, messages_.outbox());
    messages_.stage();
    has_uploaded_ = false;
  }

  // These two are for when the messages have arrived.

  void require_no_overflow() { require_fit(lists_->sums_fit(0, operands())); }

  void combine(Op op) {
    lists_->round(0, 1, op, operands());
    card_.wait();
  }

 private:
  const ListOperands& operands() {
    if (!std::exchange(has_uploaded_, true)) {
      operands_.terms = byte_rows(messages_.arrived());
    }
    return operands_;
  }

  ResidentKernels& card_;
  RowMessages messages_;
  ListOperands operands_;
  std::shared_ptr<const CardLists> lists_;
  bool has_uploaded_ = false;
};

}  // namespace kinplace::detail
