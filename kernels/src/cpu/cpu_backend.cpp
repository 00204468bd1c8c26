#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "backend.hpp"
#include "cpu/column_combiner.hpp"
#include "cpu/row_stream.hpp"
#include "cpu/tasks.hpp"
#include "cpu/vendor_gemm.hpp"

namespace kinplace::detail {
namespace {

/// Hands the tasks of one call to its threads.
class TaskQueue {
 public:
  explicit TaskQueue(std::vector<Task> tasks) : tasks_(std::move(tasks)) {}

  [[nodiscard]] Index size() const { return std::ssize(tasks_); }

  /// Null when none is left.
  [[nodiscard]] const Task* take() {
    const Index next = taken_++;
    return next < size() ? &tasks_[next] : nullptr;
  }

 private:
  std::vector<Task> tasks_;
  std::atomic<Index> taken_ = 0;
};

void write_products(RowStream& stream, const Task& task, MatrixView<double> out) {
  stream.seek(task.begin, task.end);
  Index position = task.begin;
  for (Index segment = task.first_segment; segment < task.end_segment; ++segment) {
    for (RowList tile = stream.next(segment); !tile.empty(); tile = stream.next(segment)) {
      for (const double* row : tile) {
        for (Index col = 0; col < out.cols(); ++col) {
          out(position, col) = canonical(row[col]);
        }
        ++position;
      }
    }
  }
}

/// One call of Backend::reduce. Every thread calls work(); finish() follows.
class Reduction {
 public:
  Reduction(const SimdReduce& simd, Op op, Index width, const Targets& targets)
      : targets_(targets),
        empty_(simd, op, width),
        total_(empty_),
        result_{.partials = {op, targets.partial_count, width},
                .total = {op, targets.with_total ? 1 : 0, width}} {}

  void work(RowStream& stream, TaskQueue& queue) {
    ColumnCombiner combiner = empty_;
    ColumnCombiner total = empty_;
    while (const Task* task = queue.take()) {
      stream.seek(task->begin, task->end);
      for (Index segment = task->first_segment; segment < task->end_segment; ++segment) {
        for (RowList tile = stream.next(segment); !tile.empty(); tile = stream.next(segment)) {
          combiner.add(tile, stream.ahead());
        }
        if (targets_.with_total) {
          total.add(combiner);
        }
        if (task->is_piece) {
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
  std::mutex guard_;  // of everything below
  ColumnCombiner total_;
  std::map<Index, ColumnCombiner> long_segments_;
  Unrounded result_;
};

class CpuBackend final : public Backend {
 public:
  // oneTBB starts no more threads than the process has cores, and prints if it is asked to.
  explicit CpuBackend(int threads)
      : threads_(threads), arena_(std::min(threads, tbb::info::default_concurrency())) {}

  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cpu; }

  [[nodiscard]] std::string description() const override {
    const int running = arena_.max_concurrency();
    return std::string(gemm_.name) + ", " + std::to_string(running) +
           (running == 1 ? " thread" : " threads");
  }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    run(rows, [&](RowStream& stream, TaskQueue& queue) {
      while (const Task* task = queue.take()) {
        write_products(stream, *task, out);
      }
    });
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    Reduction reduction(reduce_, op, rows.width(), targets);
    run(rows, [&](RowStream& stream, TaskQueue& queue) { reduction.work(stream, queue); });
    return reduction.finish();
  }

 private:
  /// Calls `work` on each thread, with a stream of its own and the common queue.
  template <class Work>
  void run(const SegmentRows& rows, const Work& work) {
    std::optional<SerialBlas> serial_blas;
    std::optional<PackedFactor> shared;
    if (rows.times && rows.mode == GemmMode::vendor) {
      serial_blas.emplace();
    } else if (rows.times && rows.times->is_shared()) {
      Lookahead none;
      gemm_.pack((*rows.times)[0], shared.emplace(gemm_, rows).data(), none);
    }
    TaskQueue queue(make_tasks(rows, threads_));
    const auto run_thread = [&](Index /*thread*/) {
      RowStream stream(gemm_, rows, shared ? &*shared : nullptr);
      work(stream, queue);
    };
    if (const Index threads = std::min<Index>(threads_, queue.size()); threads == 1) {
      run_thread(0);
    } else {
      arena_.execute([&] { tbb::parallel_for(Index{0}, threads, run_thread); });
    }
  }

  int threads_;
  tbb::task_arena arena_;
  SimdGemm gemm_ = simd_gemm();
  SimdReduce reduce_ = simd_reduce();
};

}  // namespace
}  // namespace kinplace::detail

namespace kinplace {

Device Device::cpu(int threads) {
  if (threads < 0) {
    throw DeviceError("a device cannot have " + std::to_string(threads) + " threads");
  }
  constexpr int most_threads = 4096;
  return Device(std::make_shared<detail::CpuBackend>(
      threads == 0 ? tbb::info::default_concurrency() : std::min(threads, most_threads)));
}

}  // namespace kinplace
