#include <algorithm>
#include <memory>
#include <vector>

#include "cpu/cpu_lu.hpp"
#include "cpu/fold/fold.hpp"
#include "cpu/gemm/grouped_gemm.hpp"
#include "cpu/rows/row_kernels.hpp"
#include "cpu/rows/simd_links.hpp"
#include "kernels/backend.hpp"

namespace kinplace::detail {
namespace {

/// Returns a block of rows without the check in block(), which costs as much as a small product.
template <class T>
MatrixView<T> rows_of(const MatrixView<T>& view, Index top, Index height) {
  T* first = height == 0 || view.cols() == 0 ? view.data() : &view(top, 0);
  return {{}, first, height, view.cols(), view.row_stride(), view.col_stride()};
}

/// Returns a Product for each factor in [first, end). The segments must not list their rows.
std::vector<Product<double>> as_products(const SegmentRows& rows, MatrixView<double> out,
                                         Index first, Index end) {
  const Factors& times = *rows.times;
  std::vector<Product<double>> products;
  products.reserve(end - first);
  for (Index i = first; i < end; ++i) {
    const Index top = rows.segments.offsets[i];
    const Index height = times.is_shared() ? out.rows() : rows.segments.size(i);
    products.push_back({rows_of(rows.x, top, height), times[i], rows_of(out, top, height)});
  }
  return products;
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : workers_(threads) {}

  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cpu; }

  [[nodiscard]] std::string description() const override {
    const int running = workers_.running();
    return std::string(doubles_.name) + ", " + std::to_string(running) +
           (running == 1 ? " thread" : " threads");
  }

  [[nodiscard]] int threads() const override { return workers_.running(); }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    if (!rows.segments.rows.empty()) {
      multiply_rows(workers_, doubles_, rows, out);
      return;
    }
    const Index batch = Index{1024} * workers_.count();
    const Index count = out.rows() == 0 ? 0 : rows.times->count();
    for (Index first = 0; first < count; first += batch) {
      gemm(as_products(rows, out, first, std::min(first + batch, count)), rows.mode);
    }
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    if (rows.times || !targets.of_segment.empty() || targets.with_total) {
      return reduce_rows(workers_, doubles_, reduce_, rows, op, targets);
    }
    const FoldOp extreme = op == Op::min ? FoldOp::min : FoldOp::max;
    fold(Fold<double>{.op = op == Op::sum ? FoldOp::sum : extreme,
                      .x = rows.x,
                      .segments = rows.segments,
                      .out = targets.out});
    return {.partials = {op, targets.partial_count, rows.width()}, .total = {op, 0, rows.width()}};
  }

  void fold(const Fold<float>& job) override { fold_on(workers_, tallies_, job); }
  void fold(const Fold<double>& job) override { fold_on(workers_, tallies_, job); }
  void fold(const Fold<std::int64_t>& job) override { fold_on(workers_, tallies_, job); }

  void gemm(std::span<const Product<float>> products, GemmMode mode) override {
    grouped_gemm(workers_, floats_, products, mode);
  }

  void gemm(std::span<const Product<double>> products, GemmMode mode) override {
    grouped_gemm(workers_, doubles_, products, mode);
  }

  void sum_links(const LinkSums& job) override {
    job.op == Op::sum ? sum_links_on(workers_, job) : Backend::sum_links(job);
  }

  LuKernels& lu() override { return *lu_; }

 private:
  Workers workers_;
  SimdGemm<float> floats_ = std::get<SimdGemm<float>>(simd_gemms());
  SimdGemm<double> doubles_ = std::get<SimdGemm<double>>(simd_gemms());
  SimdReduce reduce_ = simd_reduce();
  TallyMakers tallies_ = simd_tallies();
  std::unique_ptr<LuKernels> lu_ = cpu_lu(workers_, doubles_);
};

}  // namespace
}  // namespace kinplace::detail

namespace kinplace {

Device Device::cpu(int threads) {
  if (threads < 0) {
    throw DeviceError("a device cannot have " + std::to_string(threads) + " threads");
  }
  constexpr int most_threads = 4096;
  return Device(std::make_shared<detail::CpuBackend>(std::min(threads, most_threads)));
}

}  // namespace kinplace
