#include "cuda/host/gpu_lu.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cuda/host/blas_products.hpp"
#include "cuda/host/operands.hpp"

namespace kinplace::detail::cuda {
namespace {

void start_copy(Stream& stream, const ChosenRows<const double>& from,
                const ChosenRows<double>& to) {
  const auto from_list = stream.upload(from.list);
  const auto to_list = stream.upload(to.list);
  const CopyRows job{.from = {in_place(from.matrix), from_list.get()},
                     .to = in_place(to.matrix),
                     .to_list = to_list.get(),
                     .height = to.count(),
                     .width = to.matrix.cols()};
  stream.launch(job, job.height * job.width);
}

void start_subtraction(Stream& stream, MatrixView<const double> a, MatrixView<const double> b,
                       MatrixView<double> c) {
  const std::array product{CardProduct<double>{
      {in_place(a)}, in_place(b), in_place(c), c.rows(), a.cols(), c.cols(), -1, 1}};
  if (std::min({c.rows(), c.cols(), a.cols()}) > 0) {
    start_cublas<double>(stream, product);
  }
}

void start_solve(Stream& stream, MatrixView<const double> lower, MatrixView<double> b) {
  if (b.rows() == 0 || b.cols() == 0) {
    return;
  }
  const bool is_transposed = !lies_by_columns(b);
  const MatrixView<double> stored = is_transposed ? transposed(b) : b;
  stream.multiply(BlasSolve{.is_transposed = is_transposed,
                            .m = static_cast<int>(stored.rows()),
                            .n = static_cast<int>(stored.cols()),
                            .lda = static_cast<int>(lower.col_stride()),
                            .ldb = static_cast<int>(stored.col_stride()),
                            .a = lower.data(),
                            .b = b.data()});
}

/// Factors an LU panel with one launch for each leaf of its columns. If other ranks compete for the
/// pivots, each column takes launches of its own, and the host waits between them.
class PanelFactoring {
 public:
  PanelFactoring(Stream& stream, MatrixView<double> panel)
      : stream_(stream),
        panel_(panel),
        blocks_(std::min(
            {stream.blocks_for(panel.rows()), Index{stream.multiprocessors()}, most_blocks})),
        offers_(stream.scratch<Candidate>(2 * blocks_)),
        pivots_(stream.scratch<std::int32_t>(panel.cols())) {
    stream.clear(offers_.get(), 2 * blocks_ * Index{sizeof(Candidate)});  // best_row() copies all
  }

  void start(std::span<std::int32_t> pivots, const PivotSearch& contest) {
    for (const HalvingStep& step : halving_steps(panel_.cols(), PanelLeaf::widest)) {
      const PanelLeaf leaf{in_place(panel_), step.first, step.end};
      if (contest) {
        factor_in_contest(leaf, contest);
      } else {
        launch(FactorLeaf{leaf, panel_.rows(), panel_.cols(), offers_.get(), pivots_.get()});
      }
      const PanelUpdate update(panel_, step);
      start_solve(stream_, update.lower, update.upper);
      start_subtraction(stream_, update.left, update.upper, update.rest);
    }
    stream_.fetch(Block(pivots), pivots_.get());
  }

 private:
  /// With few blocks the barriers are short, and most of the GPU is left to the trailing update.
  static constexpr Index most_blocks = 32;

  void launch(const Launch& kernel) { stream_.launch(kernel, blocks_ * block_size); }
  [[nodiscard]] Candidate* offers_for(Index col) const { return offers_.get() + col % 2 * blocks_; }

  void factor_in_contest(const PanelLeaf& leaf, const PivotSearch& contest) {
    launch(FindPivot{leaf, leaf.first, leaf.first, panel_.rows(), offers_for(leaf.first)});
    for (Index col = leaf.first; col < leaf.end; ++col) {
      const Index row = hold_contest(col, contest);
      launch(FindPivot{leaf, col, row, row + 1, offers_for(col)});
      launch(EliminateColumn{leaf, col, panel_.rows(), panel_.cols(), offers_for(col),
                             offers_for(col + 1), pivots_.get()});
    }
  }

  [[nodiscard]] Index best_row(Index col) {
    std::vector<Candidate> candidates(blocks_);
    stream_.fetch(Block(std::span(candidates)), offers_for(col));
    stream_.wait();
    Bid best = no_bid();
    for (const Candidate& candidate : candidates) {
      best = better(best, candidate.bid);
    }
    return best.row;
  }

  /// Lets other ranks compete for the pivot. Returns the row that will hold the winner's values.
  [[nodiscard]] Index hold_contest(Index col, const PivotSearch& contest) {
    const Index width = panel_.cols();
    const auto on_card = stream_.scratch<double>(width);
    const auto dense = row_major(std::span(on_card.get(), width), 1, width);
    std::vector<double> values(width);
    Index row = best_row(col);
    start_copy(stream_, {panel_.block(row, 0, 1, width)}, {dense});
    stream_.fetch(Block(std::span(values)), on_card.get());
    stream_.wait();
    row = contest(col, row, values);
    stream_.send(on_card.get(), Block(std::span(values)));
    start_copy(stream_, {dense}, {panel_.block(row, 0, 1, width)});
    return row;
  }

  Stream& stream_;
  MatrixView<double> panel_;
  Index blocks_;
  Scratch<Candidate> offers_;
  Scratch<std::int32_t> pivots_;
};

class GpuLu final : public LuKernels {
 public:
  GpuLu(Workspace& workspace, std::recursive_mutex& one_call)
      : workspace_(workspace), one_call_(one_call) {}

  void copy_rows(const ChosenRows<const double>& from, const ChosenRows<double>& to) override {
    run([&](Stream& stream) { start_copy(stream, from, to); });
  }

  void subtract_product(MatrixView<const double> a, MatrixView<const double> b,
                        MatrixView<double> c) override {
    run([&](Stream& stream) { start_subtraction(stream, a, b, c); });
  }

  void start_subtracting(MatrixView<const double> a, MatrixView<const double> b,
                         MatrixView<double> c) override {
    const std::scoped_lock lock(one_call_);
    start_subtraction(workspace_.stream(background_stream), a, b, c);
  }

  void finish_subtracting() override {
    const std::scoped_lock lock(one_call_);
    workspace_.stream(background_stream).wait();
  }

  void solve_lower(MatrixView<const double> lower, MatrixView<double> b) override {
    run([&](Stream& stream) { start_solve(stream, lower, b); });
  }

  void factor(MatrixView<double> panel, std::span<std::int32_t> pivots,
              const PivotSearch& contest) override {
    run([&](Stream& stream) { PanelFactoring(stream, panel).start(pivots, contest); });
  }

 private:
  void run(const std::function<void(Stream&)>& start) {
    const std::scoped_lock lock(one_call_);
    Pipeline pipeline(workspace_);
    start(pipeline.next());
    pipeline.drain();
  }

  Workspace& workspace_;
  std::recursive_mutex& one_call_;
};

}  // namespace

std::unique_ptr<LuKernels> gpu_lu(Workspace& workspace, std::recursive_mutex& one_call) {
  return std::make_unique<GpuLu>(workspace, one_call);
}

}  // namespace kinplace::detail::cuda
