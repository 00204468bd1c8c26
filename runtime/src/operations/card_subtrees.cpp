#include "operations/card_subtrees.hpp"

#include <algorithm>

#include "kernels/subtrees/range_table.hpp"

namespace kinplace::detail {
namespace {

/// Keeps a segment for each parent on another rank, with the rows of the fragments below it.
std::shared_ptr<const CardSegments> keep_hanging(ResidentKernels& card,
                                                 const SubtreePattern& pattern) {
  const Lists<std::int32_t> rows(pattern.to_parents.slot_count(), [&](const auto& add) {
    auto fragment = pattern.hanging_fragments.begin();
    for (const Visit& visit : std::span(pattern.walk).first(pattern.hanging_visits)) {
      add(pattern.to_parents.slots[*fragment], visit.row);
      fragment += visit.then == Visit::Then::hand_up ? 1 : 0;
    }
  });
  std::vector<std::int32_t> targets(rows.count());
  for (std::int32_t slot = 0; slot < rows.count(); ++slot) {
    targets[slot] = ~slot;
  }
  return card.keep_segments({rows.offsets, rows.items}, targets);
}

/// The terms of the inflow on a GPU. Row i of the inflow has those from offsets[i].
struct InflowTerms {
  InflowTerms(ResidentKernels& card, const ExactRows& inflow) {
    const Partials partials = inflow.partials();
    std::vector<double> all;
    std::vector<std::int32_t> ends{0};
    for (Index row = 0; row < partials.count(); ++row) {
      std::ranges::copy(partials.terms(row), std::back_inserter(all));
      require_rank_count(std::ssize(all) / inflow.width(), "partial results");
      ends.push_back(static_cast<std::int32_t>(std::ssize(all) / inflow.width()));
    }
    terms = {card, all, CardMemory::scratch};
    offsets = {card, ends, CardMemory::scratch};
    const bool holds_bits = inflow.op() != Op::sum && inflow.type() == NumberType::int64;
    field = {row_major(terms.view(), ends.back(), inflow.width()),
             holds_bits ? NumberType::int64 : NumberType::float64};
  }

  CardArray<double> terms;
  CardArray<std::int32_t> offsets;
  ConstNumberField field{std::span<const double>()};
};

WordCode code_for(ResidentKernels& card, Op op, const ConstNumberField& values,
                  const ConstNumberField& terms) {
  IntegerCode<double> code(op, {});
  if (op == Op::sum) {
    // An unused term is -0, which matters only if some value is -0 too.
    std::ranges::transform(card.find_bounds(number_rows(values), false),
                           card.find_bounds(number_rows(terms), true), code.bounds().begin(),
                           std::ranges::max);
  }
  return code.layout();
}

}  // namespace

CardSubtrees::Ranges::Ranges(std::span<const Visit> walk, Index parent_count)
    : own(parent_count), inflow(parent_count) {
  // The stack holds the first position and the first row of the inflow of each unfinished subtree.
  std::vector<std::pair<std::int32_t, std::int32_t>> firsts;
  std::int32_t position = 0;
  std::int32_t inflows = 0;
  for (const Visit& visit : walk) {
    if (visit.is_leaf) {
      firsts.emplace_back(position, inflows);
    }
    rows.push_back(visit.row);
    ++position;
    inflows += visit.inflow >= 0 ? 1 : 0;
    if (visit.result >= 0) {
      own[visit.result] = {firsts.back().first, position};
      inflow[visit.result] = {firsts.back().second, inflows};
    }
    if (visit.then != Visit::Then::keep) {
      firsts.pop_back();
    }
  }
}

CardSubtrees::CardSubtrees(ResidentKernels& card, const SubtreePattern& pattern, Index parent_count)
    : CardSubtrees(card, pattern, Ranges(pattern.walk, parent_count)) {}

CardSubtrees::CardSubtrees(ResidentKernels& card, const SubtreePattern& pattern,
                           const Ranges& ranges)
    : card_(&card),
      fragment_of_slot_(pattern.to_parents.slot_count()),
      hanging_(keep_hanging(card, pattern)),
      walk_(card, ranges.rows),
      own_(card, ranges.own),
      inflow_(card, ranges.inflow) {
  for (const std::int32_t fragment : pattern.hanging_fragments) {
    fragment_of_slot_[pattern.to_parents.slots[fragment]] = fragment;
  }
}

void CardSubtrees::total_fragments(const SubtreeJob& job, ExactRows& totals) const {
  const ConstNumberField& x = job.values;
  totals.add_partials(hanging_->reduce({job.op, number_of(x.type), x.cols, byte_rows(x)}),
                      fragment_of_slot_);
}

void CardSubtrees::finish(const SubtreeJob& job, const ExactRows& inflow) const {
  if (job.out.rows * job.out.cols == 0) {
    return;
  }
  constexpr Index words_at_once = Index{1} << 25;
  const InflowTerms arrived(*card_, inflow);
  const WordCode code = code_for(*card_, job.op, job.values, arrived.field);
  const Index batch = std::max<Index>(words_at_once / (job.values.rows * code.words()), 1);
  for (Index col = 0; col < job.out.cols; col += batch) {
    const Index cols = std::min(batch, job.out.cols - col);
    const NumberRows values = number_rows(columns_of(job.values, col, cols));
    NumberRows terms = number_rows(columns_of(arrived.field, col, cols));
    terms.rows = arrived.offsets.size() - 1;
    const CardArray<Index> words = CardTable(*card_, {code, values, walk_.data()}).combine(own_);
    CardTable(*card_, {code, terms, nullptr, arrived.offsets.data()}).add(inflow_, words);
    card_->decode({code, words.data(), job.divisors, number_rows(columns_of(job.out, col, cols))});
  }
}

}  // namespace kinplace::detail
