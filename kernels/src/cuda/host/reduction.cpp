#include "cuda/host/reduction.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "cuda/host/long_sums.hpp"
#include "cuda/host/short_forms.hpp"
#include "cuda/host/staging.hpp"
#include "exact/combination.hpp"

namespace kinplace::detail::cuda {
namespace {

class Reduction {
 public:
  Reduction(Gpu& gpu, const SegmentRows& rows, Op op, const Targets& targets)
      : gpu_(&gpu),
        rows_(rows),
        op_(op),
        targets_(targets),
        chunker_(rows, gpu.free_bytes()),
        result_{.partials = {op, targets.partial_count, rows.width()},
                .total = {op, targets.with_total ? 1 : 0, rows.width()}} {}

  Unrounded run() && {
    for (const Panel& panel : chunker_.panels()) {
      reduce_panel(panel);
    }
    return std::move(result_);
  }

 private:
  void reduce_panel(const Panel& panel) {
    std::vector<Combination> total(targets_.with_total ? panel.width : 0, Combination(op_));
    std::vector<Combination> open_segment;
    chunker_.for_each_chunk(panel, [&](const Chunk& chunk) {
      const DeviceArray<double> values = stage_rows(*gpu_, rows_, chunk);
      const DeviceRows staged{
          .values = values.data(), .width = panel.width, .offsets = chunk.offsets};
      if (targets_.with_total) {
        add_all(staged, total);
      }
      if (chunker_.starts_segment(chunk) && chunker_.ends_segment(chunk)) {
        store_whole_segments(staged, chunk);
        return;
      }
      open_segment.resize(panel.width, Combination(op_));
      add_all(staged, open_segment);
      if (chunker_.ends_segment(chunk)) {
        store_open_segment(std::exchange(open_segment, {}), chunk);
      }
    });
    for (Index col = 0; col < std::ssize(total); ++col) {
      total[col].store(result_.total, 0, panel.left + col);
    }
  }

  /// Calls `take(cell, high, low)` for each cell that its short form holds, and returns the
  /// others. For min and max both terms are the result.
  template <class Take>
  std::vector<Cell> take_short_forms(const DeviceRows& staged, Take take) {
    ShortForms forms(*gpu_, staged.offsets, staged.width, op_);
    forms.combine(staged.values);
    const std::vector<double> terms = forms.download();
    const Index short_rows = result_.partials.short_rows();
    std::vector<Cell> inexact;
    for (Index segment = 0; segment + 1 < std::ssize(staged.offsets); ++segment) {
      for (Index col = 0; col < staged.width; ++col) {
        const double* first = &terms[segment * short_rows * staged.width + col];
        if (op_ == Op::sum && is_nan(*first)) {
          inexact.push_back({.segment = segment, .col = col});
        } else {
          take(Cell{.segment = segment, .col = col}, *first,
               op_ == Op::sum ? first[staged.width] : *first);
        }
      }
    }
    return inexact;
  }

  /// Calls `take(cell, sum)` with each cell's sum, in the form that `form` gives it.
  template <class Sum, class Take>
  void take_long_sums(const DeviceRows& staged, std::span<const Cell> cells,
                      std::vector<Sum> (LongSums::*form)() const, Take take) {
    while (!cells.empty()) {
      const auto batch = cells.first(std::min(std::ssize(cells), chunker_.long_sums_at_once()));
      const std::vector<Sum> sums = (LongSums(*gpu_, staged, batch).*form)();
      for (std::size_t i = 0; i < batch.size(); ++i) {
        take(batch[i], sums[i]);
      }
      cells = cells.subspan(batch.size());
    }
  }

  void add_all(DeviceRows staged, std::vector<Combination>& columns) {
    const std::array<Index, 2> all_rows{0, staged.offsets.back()};
    staged.offsets = all_rows;
    const std::vector<Cell> inexact =
        take_short_forms(staged, [&](Cell cell, double high, double low) {
          columns[cell.col].add(high);
          columns[cell.col].add(low);
        });
    take_long_sums(staged, inexact, &LongSums::unrounded,
                   [&](Cell cell, const LongSum& sum) { columns[cell.col].add(sum); });
  }

  void store_whole_segments(const DeviceRows& staged, const Chunk& chunk) {
    const auto target = [&](Cell cell) { return targets_[chunk.first_segment + cell.segment]; };
    const Index left = chunk.panel.left;
    const std::vector<Cell> inexact =
        take_short_forms(staged, [&](Cell cell, double high, double low) {
          store_short_form(target(cell), left + cell.col, high, low);
        });
    std::vector<Cell> to_round;
    std::vector<Cell> to_keep;
    for (const Cell cell : inexact) {
      (target(cell) >= 0 ? to_round : to_keep).push_back(cell);
    }
    take_long_sums(staged, to_round, &LongSums::rounded, [&](Cell cell, double sum) {
      targets_.out(target(cell), left + cell.col) = sum;
    });
    take_long_sums(staged, to_keep, &LongSums::unrounded, [&](Cell cell, const LongSum& sum) {
      result_.partials.set(~target(cell), left + cell.col, sum);
    });
  }

  void store_short_form(Index target, Index col, double high, double low) {
    if (target >= 0) {
      targets_.out(target, col) = op_ == Op::sum ? high + low : high;
      return;
    }
    double* form = result_.partials.short_form(~target);
    form[col] = high;
    if (op_ == Op::sum) {
      form[rows_.width() + col] = low;
    }
  }

  void store_open_segment(const std::vector<Combination>& columns, const Chunk& last_chunk) {
    const Index target = targets_[last_chunk.first_segment];
    const Index left = last_chunk.panel.left;
    for (Index col = 0; col < std::ssize(columns); ++col) {
      if (target >= 0) {
        targets_.out(target, left + col) = columns[col].rounded();
      } else {
        columns[col].store(result_.partials, ~target, left + col);
      }
    }
  }

  Gpu* gpu_;
  SegmentRows rows_;
  Op op_;
  Targets targets_;
  Chunker chunker_;
  Unrounded result_;
};

}  // namespace

Unrounded reduce_on(Gpu& gpu, const SegmentRows& rows, Op op, const Targets& targets) {
  return Reduction(gpu, rows, op, targets).run();
}

}  // namespace kinplace::detail::cuda
