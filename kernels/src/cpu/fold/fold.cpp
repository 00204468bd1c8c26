// Runs a Fold on the CPU. Depending on its shape, the lanes of a vector hold terms of one long run,
// several short segments, or the columns of a row.
#include "cpu/fold/fold.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "cpu/common/tasks.hpp"
#include "cpu/fold/exact_sums.hpp"
#include "cpu/fold/terms.hpp"
#include "exact/accumulators.hpp"

namespace kinplace::detail {
namespace {

constexpr Index most_lanes = 8;

template <class T>
Index result_cols(const Fold<T>& job) {
  return job.whole ? 1 : job.x.cols();
}

/// The range of results being accumulated: consecutive segments if the output has one column, and
/// otherwise consecutive columns of one segment.
struct Results {
  Index segment = 0;
  Index col = 0;
  Index count = 1;
};

/// One thread's work on a Fold.
template <class T>
class Folder {
 public:
  Folder(const Fold<T>& job, MakeTallies<T> make)
      : job_(job),
        make_(make),
        is_narrow_(result_cols(job) == 1),
        slots_(std::min(is_narrow_ ? job.segments.count() : job.x.cols(),
                        is_narrow_ ? Tallies<T>::most_slots / 4 : Tallies<T>::most_slots)),
        tallies_(new_tallies()),
        terms_(job),
        values_(round_up(slots_, most_lanes)),
        positions_(round_up(slots_, most_lanes)) {}

  [[nodiscard]] std::unique_ptr<Tallies<T>> new_tallies() const { return make_(job_.op, slots_); }

  /// Returns as many results of `segment` as can be accumulated at once, from column `left` on.
  [[nodiscard]] Results columns(Index segment, Index left) const {
    return {segment, left, std::min(slots_, result_cols(job_) - left)};
  }

  void fold_segments(const Task& task, Index left) {
    const auto offsets = job_.segments.offsets;
    for (Index segment = task.first_segment; segment < task.end_segment;) {
      const Index count = is_narrow_ && !job_.whole ? short_ones(segment, task.end_segment) : 0;
      if (count > 0) {
        tallies_->add_runs(terms_.fetch(0, offsets[segment], offsets[segment + count]),
                           offsets.subspan(segment, count + 1));
        deliver(*tallies_, {segment, 0, count}, {});
      } else {
        const Results results = columns(segment, left);
        deliver(add(results, offsets[segment], offsets[segment + 1]), results, {});
      }
      segment += std::max(count, Index{1});
    }
  }

  /// Adds the positions [begin, end) to this thread's accumulators, and returns the accumulators.
  Tallies<T>& add(Results results, Index begin, Index end) {
    if (is_narrow_ || prefers_runs(end - begin)) {
      for (Index slot = 0; slot < results.count; ++slot) {
        terms_.for_each_run(results.col + slot, begin, end,
                            [&](Run<T> run) { tallies_->add_run(slot, run); });
      }
    } else if (results.count == job_.x.cols() || begin == end) {
      tallies_->add_rows(job_, begin, end);
    } else {
      Fold<T> part = job_;
      part.x = job_.x.block(0, results.col, job_.x.rows(), results.count);
      if (job_.op == FoldOp::dot) {
        part.y = job_.y.block(0, results.col, job_.y.rows(), results.count);
      }
      tallies_->add_rows(part, begin, end);
    }
    return *tallies_;
  }

  /// Rounds and writes the results. Sums that are uncertain are recomputed exactly on `workers`.
  void deliver(Tallies<T>& tallies, Results results, const Workers& workers) {
    if (job_.estimate != nullptr) {
      *job_.estimate = tallies.estimate();
      return;
    }
    const bool certain = tallies.settle(results.count, values_.data(), positions_.data());
    if (job_.op == FoldOp::argmin || job_.op == FoldOp::argmax) {
      for (Index slot = 0; slot < results.count; ++slot) {
        const auto [segment, col] = place(results, slot);
        job_.indices(segment, col) = index_at(segment, col, positions_.data()[slot]);
      }
      return;
    }
    const Wide<T>* values = values_.data();
    T* out = &job_.out(results.segment, results.col);
    const Index stride = is_narrow_ ? job_.out.row_stride() : job_.out.col_stride();
    if (stride == 1) {
      std::copy_n(values, results.count, out);
    }
    for (Index slot = 0; (stride != 1 || !certain) && slot < results.count; ++slot) {
      const auto [segment, col] = place(results, slot);
      const bool redo = !certain && (std::is_integral_v<T> || std::isnan(values[slot]));
      out[slot * stride] =
          redo ? exact_sum(job_, segment, col, workers) : static_cast<T>(values[slot]);
    }
  }

 private:
  [[nodiscard]] std::pair<Index, Index> place(Results results, Index slot) const {
    return {results.segment + (is_narrow_ ? slot : 0), results.col + (is_narrow_ ? 0 : slot)};
  }

  /// Returns how many segments from `first` on are short enough to take one vector lane each.
  [[nodiscard]] Index short_ones(Index first, Index end) const {
    const Index* offsets = &job_.segments.offsets[first];
    const Index most = std::min(slots_, end - first);
    const Index limit = offsets[0] + Terms<T>::most_copied;
    Index count = 0;
    while (count < most &&
           offsets[count + 1] <= std::min(limit, offsets[count] + Tallies<T>::longest_short_run)) {
      ++count;
    }
    return count;
  }

  [[nodiscard]] bool prefers_runs(Index rows) const {
    return rows > Tallies<T>::longest_short_run && job_.x.row_stride() < job_.x.col_stride();
  }

  [[nodiscard]] Index index_at(Index segment, Index col, Index position) {
    const Segments& segments = job_.segments;
    const Index begin = segments.offsets[segment];
    if (segments.size(segment) == 0) {
      return -1;
    }
    if (segments.rows.empty()) {
      return std::max(position, begin);
    }
    const auto rows = segments.rows.subspan(begin, segments.size(segment));
    if (segment == ascending_segment_ || std::ranges::is_sorted(rows)) {
      ascending_segment_ = segment;
      return segments.rows[std::max(position, begin)];
    }
    // A tie went to the first position, which need not have the lowest row.
    Extreme<T> extreme(job_.op == FoldOp::argmin);
    for (const Index row : rows) {
      extreme.add(job_.x(row, col), row);
    }
    return extreme.index();
  }

  const Fold<T>& job_;
  MakeTallies<T> make_;
  bool is_narrow_;
  Index slots_;
  std::unique_ptr<Tallies<T>> tallies_;
  Terms<T> terms_;
  Buffer<Wide<T>> values_;
  Buffer<Index> positions_;
  Index ascending_segment_ = -1;  ///< The last segment whose rows were found to be sorted.
};

template <class T>
void fold_segments(const Workers& workers, MakeTallies<T> make, const Fold<T>& job) {
  constexpr Index block_cols = Tallies<T>::most_slots;
  const Index blocks = divide_up(result_cols(job), block_cols);
  const std::vector<Task> tasks = make_tasks(
      job.segments, {.row_operations = std::min(result_cols(job), block_cols), .repeats = blocks},
      workers.count());
  std::mutex guard;
  std::map<std::pair<Index, Index>, std::unique_ptr<Tallies<T>>> pieces;  // by segment and column
  workers.share(std::ssize(tasks) * blocks, [&](int /*thread*/, WorkQueue& queue) {
    Folder<T> folder(job, make);
    while (const auto item = queue.take()) {
      const Task& task = tasks[*item / blocks];
      const Index left = *item % blocks * block_cols;
      if (!task.is_piece) {
        folder.fold_segments(task, left);
        continue;
      }
      Tallies<T>& piece =
          folder.add(folder.columns(task.first_segment, left), task.begin, task.end);
      const std::scoped_lock lock(guard);
      auto& merged = pieces[{task.first_segment, left}];
      merged = merged ? std::move(merged) : folder.new_tallies();
      merged->take_from(piece);
    }
  });
  for (const auto& [at, merged] : pieces) {
    Folder<T> folder(job, make);
    folder.deliver(*merged, folder.columns(at.first, at.second), workers);
  }
}

/// Finds the argmin or argmax of a column-major matrix by columns, but returns a row-major index.
template <class T>
void locate_by_columns(const Workers& workers, MakeTallies<T> make, const Fold<T>& job) {
  constexpr Index block_cols = 1 << 16;
  const MatrixView<const T> x = job.x;
  std::vector<Index> rows(std::min(x.cols(), block_cols));
  Extreme<T> extreme(job.op == FoldOp::argmin);
  for (Index left = 0; left < x.cols(); left += block_cols) {
    const Index width = std::min(block_cols, x.cols() - left);
    fold_segments<T>(workers, make,
                     {.op = job.op,
                      .x = x.block(0, left, x.rows(), width),
                      .segments = job.segments,
                      .indices = strided(rows, 1, width, 0, 1)});
    for (Index col = left; col < left + width; ++col) {
      extreme.add(x(rows[col - left], col), rows[col - left] * x.cols() + col);
    }
  }
  job.indices(0, 0) = extreme.index();
}

}  // namespace

template <class T>
void fold_on(const Workers& workers, const TallyMakers& makers, const Fold<T>& job) {
  const auto make = std::get<MakeTallies<T>>(makers);
  if (job.segments.count() == 0 || result_cols(job) == 0) {
    return;
  }
  if constexpr (std::is_floating_point_v<T>) {
    // Setting up tasks and accumulators would take longer than a short estimate itself.
    constexpr Index longest_direct_run = 1 << 14;
    if (job.estimate != nullptr && !job.whole && job.x.rows() <= longest_direct_run &&
        job.x.row_stride() == 1 && job.y.row_stride() == 1) {
      const Run<T> run{job.x.data(), job.y.data(), job.x.rows()};
      *job.estimate = std::get<EstimateRun<T>>(makers)(job.op, run);
      return;
    }
  }
  if (!job.whole) {
    fold_segments(workers, make, job);
  } else if (job.indices.rows() > 0 && job.x.rows() > 0 &&
             job.x.row_stride() < job.x.col_stride()) {
    locate_by_columns(workers, make, job);
  } else {
    const std::array<Index, 2> all_elements{0, job.x.rows() * job.x.cols()};
    Fold<T> flat = job;
    flat.segments = {.offsets = all_elements};
    fold_segments(workers, make, flat);
  }
}

template void fold_on(const Workers&, const TallyMakers&, const Fold<float>&);
template void fold_on(const Workers&, const TallyMakers&, const Fold<double>&);
template void fold_on(const Workers&, const TallyMakers&, const Fold<std::int64_t>&);

}  // namespace kinplace::detail
