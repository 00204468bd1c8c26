#include "operations/card_parents.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

/// Keeps the listed families as segments. A family of -1 has no children.
std::shared_ptr<const CardSegments> keep_families(ResidentKernels& card, const Share& share,
                                                  bool by_link,
                                                  std::span<const std::int32_t> families,
                                                  std::span<const std::int32_t> targets) {
  const Lists<std::int32_t>& children = share.children;
  Lists<std::int32_t> rows;
  for (const std::int32_t family : families) {
    const Index end = children.offsets[family + 1];
    for (Index link = family < 0 ? end : children.offsets[family]; link < end; ++link) {
      rows.items.push_back(by_link ? static_cast<std::int32_t>(link) : children.items[link]);
    }
    rows.close();
  }
  return card.keep_segments({rows.offsets, rows.items}, targets);
}

SegmentReduction reduction_of(const Reduction& call, const ConstNumberField& terms) {
  return {call.op, number_of(terms.type), terms.cols, byte_rows(terms), byte_rows(call.result)};
}

}  // namespace

CardParents::CardParents(ResidentKernels& card, const DistributionData& data, bool by_link) {
  const Pattern& pattern = data.pattern;
  const Route sent = route_of(pattern.router.outgoing(), data.comm.rank());
  const Route received = route_of(pattern.router.incoming(), data.comm.rank());
  std::vector<std::int32_t> families;
  std::vector<std::int32_t> targets;
  std::vector<std::int32_t> merged_families(pattern.merged_rows.size(), -1);
  for (std::int32_t family = 0; family < std::ssize(pattern.targets); ++family) {
    const std::int32_t target = pattern.targets[family];
    const Index own = ~target - sent.first;
    if (own >= 0 && own < sent.count) {
      merged_families[pattern.merge_of_arrival[received.first + own]] = family;
    } else {
      families.push_back(family);
      targets.push_back(static_cast<std::int32_t>(target + (own >= 0 ? sent.count : 0)));
    }
  }
  first_ = keep_families(card, data.share, by_link, families, targets);
  second_ = keep_families(card, data.share, by_link, merged_families, pattern.merged_rows);
  std::vector<Index> counts(pattern.merged_rows.size());
  std::ranges::transform(pattern.merged_rows, counts.begin(),
                         [&](std::int32_t row) { return pattern.child_counts[row]; });
  child_counts_ = {card, counts};
}

Partials CardParents::start(const Reduction& call, const ConstNumberField& terms) const {
  return first_->reduce(reduction_of(call, terms));
}

void CardParents::finish(const Reduction& call, const ConstNumberField& terms,
                         const std::vector<double>& arrivals) const {
  const Index width = terms.cols;
  const Lists<std::int32_t> rows = arrivals_by_merge(call.data->pattern, arrivals, width);
  std::vector<double> sorted(rows.items.size() * width);
  for (Index at = 0; at < std::ssize(rows.items); ++at) {
    std::copy_n(&arrivals[rows.items[at] * (width + 1)], width, sorted.data() + at * width);
  }
  const std::vector<std::int32_t> ends(rows.offsets.begin(), rows.offsets.end());
  const CardArray<double> further(*call.card, sorted, CardMemory::scratch);
  const CardArray<std::int32_t> offsets(*call.card, ends, CardMemory::scratch);
  SegmentReduction job = reduction_of(call, terms);
  job.arrivals = {further.data(), offsets.data(), child_counts_.data()};
  (void)second_->reduce(job);
}

Lists<std::int32_t> arrivals_by_merge(const Pattern& pattern, const std::vector<double>& arrivals,
                                      Index width) {
  const Index count = std::ssize(arrivals) / (width + 1);
  if (!std::in_range<std::int32_t>(count)) {
    throw ShapeError("more than 2^31 partial results arrive on one rank; use more ranks");
  }
  return {std::ssize(pattern.merged_rows), [&](const auto& add) {
            for (std::int32_t row = 0; row < count; ++row) {
              const auto arrival = static_cast<Index>(arrivals[row * (width + 1) + width]);
              add(pattern.merge_of_arrival[arrival], row);
            }
          }};
}

}  // namespace kinplace::detail
