#include "assembly/card_product.hpp"

#include <vector>

namespace kinplace::detail {

CardSparseProduct::CardSparseProduct(ResidentKernels& card, const Communicator& comm,
                                     const HaloRoutes& routes, const BandedRows& layout)
    : card_(card),
      comm_(comm),
      routes_(routes),
      inner_rows_(layout.border().empty() ? std::ssize(layout.rows) : layout.border()[0].first_row),
      rows_(card, layout.rows),
      columns_(card, layout.columns),
      sent_rows_(routes.rows),
      border_inputs_(layout.border_inputs) {
  std::vector<std::int32_t> starts{0};
  for (const SparseBand& band : layout.bands) {
    for (std::int32_t row = 0; row < band.row_count; ++row) {
      starts.push_back(starts.back() + band.length);
    }
  }
  starts_ = {card, starts};
}

void CardSparseProduct::pack(const AnyConstField& x) {
  if (width_ != x.cols) {
    width_ = -1;
    messages_ = {comm_, &card_, routes_.to_ghosts, routes_.to_owners, x};
    border_ = {&card_, border_inputs_.size() + item_count(routes_.to_owners), x};
    width_ = x.cols;
  }
  copy_rows(&card_, x, &border_inputs_, rows_of(border_.field(), 0, border_inputs_.size()));
  messages_.pack(x, sent_rows_);
}

void CardSparseProduct::multiply(const std::byte* coefficients, bool is_stencil,
                                 const ConstNumberField& x, const NumberField& y) {
  const auto compute = [&](Index first, Index end, const AnyConstField& inputs) {
    card_.lists().multiply({.type = number_of(y.type),
                            .count = end - first,
                            .width = width_,
                            .rows = rows_.data() + first,
                            .starts = starts_.data() + first,
                            .columns = columns_.data(),
                            .coefficients = coefficients,
                            .is_stencil = is_stencil,
                            .x = byte_rows(inputs),
                            .y = byte_rows(y)});
  };
  messages_.start();
  try {
    compute(0, inner_rows_, x);
  } catch (...) {
    messages_.requests().block();
    throw;
  }
  messages_.requests().block();
  const AnyConstField ghosts = messages_.arrived();
  copy_rows(&card_, ghosts, nullptr, rows_of(border_.field(), border_inputs_.size(), ghosts.rows));
  compute(inner_rows_, rows_.size(), read_only(border_.field()));
  card_.wait();
}

}  // namespace kinplace::detail
