#include "cpu/rows/row_kernels.hpp"

#include <map>
#include <mutex>

#include "cpu/common/tasks.hpp"
#include "cpu/gemm/vendor_gemm.hpp"
#include "cpu/rows/column_combiner.hpp"
#include "cpu/rows/row_stream.hpp"

namespace kinplace::detail {
namespace {

TaskCosts costs(const SegmentRows& rows) {
  // Loading a segment's own factor from memory takes about as long as multiplying this many rows.
  constexpr Index factor_rows = 12;
  return {.row_operations = (rows.width() + 1) * (rows.times ? rows.x.cols() / 8 + 1 : 1),
          .segment_rows = rows.times && !rows.times->is_shared() ? factor_rows : 1};
}

/// Calls work(stream, tasks, queue) on each thread, where each has its own RowStream.
template <class Work>
void run(const Workers& workers, const SimdGemm<double>& simd, const SegmentRows& rows,
         const Work& work) {
  std::optional<SerialBlas> serial_blas;
  std::optional<TileFactor<double>> shared;
  if (rows.times && rows.mode == GemmMode::vendor) {
    serial_blas.emplace();
  } else if (rows.times && rows.times->is_shared()) {
    Lookahead none;
    shared.emplace().prepare(simd, (*rows.times)[0], rows.segments.positions(), none);
  }
  const std::vector<Task> tasks = make_tasks(rows.segments, costs(rows), workers.count());
  workers.share(std::ssize(tasks), [&](int /*thread*/, WorkQueue& queue) {
    RowStream stream(simd, rows, shared ? &*shared : nullptr);
    work(stream, tasks, queue);
  });
}

void write_products(const SimdGemm<double>& simd, RowStream& stream, const Task& task,
                    MatrixView<double> out) {
  stream.seek(task.begin, task.end);
  Index position = task.begin;
  for (Index segment = task.first_segment; segment < task.end_segment && out.cols() > 0;
       ++segment) {
    for (RowList tile = stream.next(segment); !tile.empty(); tile = stream.next(segment)) {
      simd.finish(tile.front(), whole_vectors(simd, out.cols()),
                  out.block(position, 0, std::ssize(tile), out.cols()), 1, 0);
      position += std::ssize(tile);
    }
  }
}

/// The state of one call to Backend::reduce. Every thread calls work(), and then one finish().
class Reduction {
 public:
  Reduction(const SimdReduce& simd, Op op, Index width, const Targets& targets)
      : targets_(targets),
        empty_(simd, op, width),
        total_(empty_),
        result_{.partials = {op, targets.partial_count, width},
                .total = {op, targets.with_total ? 1 : 0, width}} {}

  void work(RowStream& stream, std::span<const Task> tasks, WorkQueue& queue) {
    ColumnCombiner combiner = empty_;
    ColumnCombiner total = empty_;
    while (const auto item = queue.take()) {
      const Task& task = tasks[*item];
      stream.seek(task.begin, task.end);
      for (Index segment = task.first_segment; segment < task.end_segment; ++segment) {
        for (RowList tile = stream.next(segment); !tile.empty(); tile = stream.next(segment)) {
          combiner.add(tile, stream.ahead());
        }
        if (targets_.with_total) {
          total.add(combiner);
        }
        if (task.is_piece) {
          const std::scoped_lock lock(guard_);
          long_segments_.try_emplace(segment, empty_).first->second.add(combiner);
          combiner = empty_;
        } else {
          deliver(combiner, segment);
        }
      }
    }
    const std::scoped_lock lock(guard_);
    total_.add(total);
  }

  Unrounded finish() {
    for (auto& [segment, combiner] : long_segments_) {
      deliver(combiner, segment);
    }
    if (targets_.with_total) {
      total_.move_into(result_.total, 0, guard_);
    }
    return std::move(result_);
  }

 private:
  void deliver(ColumnCombiner& combiner, Index segment) {
    if (const Index target = targets_[segment]; target >= 0) {
      combiner.round_into(targets_.out, target);
    } else {
      combiner.move_into(result_.partials, ~target, guard_);
    }
  }

  const Targets& targets_;
  const ColumnCombiner empty_;
  std::mutex guard_;  // protects the members below
  ColumnCombiner total_;
  std::map<Index, ColumnCombiner> long_segments_;
  Unrounded result_;
};

}  // namespace

void multiply_rows(const Workers& workers, const SimdGemm<double>& gemm, const SegmentRows& rows,
                   MatrixView<double> out) {
  run(workers, gemm, rows, [&](RowStream& stream, std::span<const Task> tasks, WorkQueue& queue) {
    while (const auto item = queue.take()) {
      write_products(gemm, stream, tasks[*item], out);
    }
  });
}

Unrounded reduce_rows(const Workers& workers, const SimdGemm<double>& gemm, const SimdReduce& simd,
                      const SegmentRows& rows, Op op, const Targets& targets) {
  Reduction reduction(simd, op, rows.width(), targets);
  run(workers, gemm, rows, [&](RowStream& stream, std::span<const Task> tasks, WorkQueue& queue) {
    reduction.work(stream, tasks, queue);
  });
  return reduction.finish();
}

}  // namespace kinplace::detail
