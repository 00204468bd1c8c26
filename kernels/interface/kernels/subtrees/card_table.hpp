// The GPU's counterpart of RangeTable. Sums and extremes both use a tree of groups of rows, so a
// range costs O(log rows), and a short one only its own rows.
#pragma once

#include <span>

#include "kernels/resident.hpp"

namespace kinplace::detail {

/// Lists of ranges that are kept on a GPU.
struct CardRanges {
  /// List i has the ranges from `ends`[i] up to `ends`[i + 1], or without `ends` only range i.
  CardRanges(ResidentKernels& card, std::span<const RowRange> all, std::span<const Index> ends = {})
      : ranges(card, all), offsets(card, ends) {}

  [[nodiscard]] Index count() const {
    return offsets.size() > 0 ? offsets.size() - 1 : ranges.size();
  }

  CardArray<RowRange> ranges;
  CardArray<Index> offsets;
};

class CardTable {
 public:
  /// Makes a table of the rows that `job` encodes.
  CardTable(ResidentKernels& card, EncodeRows job)
      : CardTable(card, job.code.is_sum, job.x.rows, job.x.cols * job.code.words()) {
    job.words = words_.data();
    card.encode(job);
    add_levels();
  }

  /// Makes a table of rows of `width` words in host memory.
  CardTable(ResidentKernels& card, bool is_sum, std::span<const std::int64_t> words, Index width)
      : CardTable(card, is_sum, std::ssize(words) / width, width) {
    card.upload(words_.data(), std::as_bytes(words));
    add_levels();
  }

  /// Returns a row of words for each list.
  [[nodiscard]] CardArray<std::int64_t> combine(const CardRanges& lists) const {
    CardArray<std::int64_t> out(*card_, lists.count() * shape_.width);
    run(lists, out.data(), false);
    return out;
  }

  /// Combines each list's ranges with what its row of `words` holds.
  void add(const CardRanges& lists, const CardArray<std::int64_t>& words) const {
    if (shape_.rows > 0) {
      run(lists, words.data(), true);
    }
  }

 private:
  CardTable(ResidentKernels& card, bool is_sum, Index rows, Index width)
      : card_(&card),
        words_(card, (rows + rows / (CombineRanges::fan_in - 1)) * width),
        shape_{.is_sum = is_sum, .table = words_.data(), .rows = rows, .width = width} {}

  void add_levels() const {
    CombineRanges level = shape_;
    for (level.out = words_.data(); level.rows > CombineRanges::fan_in; level.rows = level.count) {
      level.table = level.out;
      level.out += level.rows * level.width;
      level.count = level.rows / CombineRanges::fan_in;
      card_->combine(level);
    }
  }

  void run(const CardRanges& lists, std::int64_t* out, bool keeps) const {
    CombineRanges job = shape_;
    job.keeps = keeps;
    job.offsets = lists.offsets.data();
    job.ranges = lists.ranges.data();
    job.count = lists.count();
    job.out = out;
    card_->combine(job);
  }

  ResidentKernels* card_;
  CardArray<std::int64_t> words_;
  CombineRanges shape_;
};

}  // namespace kinplace::detail
