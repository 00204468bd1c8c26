#include "peers.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <cublas_v2.h>

#include "cub_sum.hpp"

namespace kinplace::benchmark {
namespace {

constexpr double one = 1;
constexpr double zero = 0;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
  }
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  }
}

std::shared_ptr<cublasContext> open_cublas() {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  return {handle, cublasDestroy};
}

/// A batched GEMM with a group for each family size. In column-major terms, y' = (w')' * x'.
class GroupedCall {
 public:
  GroupedCall(const Device& gpu, const Segments& families, MatrixView<const double> x,
              std::span<const double> w, MatrixView<double> y)
      : side_(static_cast<int>(x.cols())),
        count_(families.count()),
        addresses_(gpu, 3 * families.count()) {
    std::map<Index, std::vector<Index>> by_size;
    for (Index family = 0; family < count_; ++family) {
      by_size[families.size(family)].push_back(family);
    }
    std::vector<std::uintptr_t> addresses(3 * count_);
    Index at = 0;
    for (const auto& [size, members] : by_size) {
      rows_.push_back(static_cast<int>(size));
      sizes_.push_back(static_cast<int>(members.size()));
      for (const Index family : members) {
        const Index first = families.offsets[family] * side_;
        addresses[at] = reinterpret_cast<std::uintptr_t>(w.data() + family * side_ * side_);
        addresses[count_ + at] = reinterpret_cast<std::uintptr_t>(x.data() + first);
        addresses[2 * count_ + at++] = reinterpret_cast<std::uintptr_t>(y.data() + first);
      }
    }
    addresses_.copy_from(addresses);
  }

  void run() const {
    const auto* w = reinterpret_cast<double* const*>(addresses_.view().data());
    const auto* x = w + count_;
    const auto* y = x + count_;
    const std::size_t groups = sizes_.size();
#if CUBLAS_VERSION >= 120500
    const std::vector<int> side(groups, side_);
    check(cublasDgemmGroupedBatched(cublas_.get(), std::vector(groups, CUBLAS_OP_T).data(),
                                    std::vector(groups, CUBLAS_OP_N).data(), side.data(),
                                    rows_.data(), side.data(), std::vector(groups, one).data(), w,
                                    side.data(), x, side.data(), std::vector(groups, zero).data(),
                                    y, side.data(), static_cast<int>(groups), sizes_.data()));
#else
    for (std::size_t i = 0, at = 0; i < groups; at += sizes_[i++]) {
      check(cublasDgemmBatched(cublas_.get(), CUBLAS_OP_T, CUBLAS_OP_N, side_, rows_[i], side_,
                               &one, w + at, side_, x + at, side_, &zero, y + at, side_,
                               sizes_[i]));
    }
#endif
    check(cudaStreamSynchronize(nullptr));
  }

 private:
  int side_;
  Index count_;
  Buffer<std::uintptr_t> addresses_;
  std::vector<int> rows_;
  std::vector<int> sizes_;
  std::shared_ptr<cublasContext> cublas_ = open_cublas();
};

}  // namespace

std::function<double()> peer_sum(const Device& gpu, std::span<const double> values) {
  const int count = static_cast<int>(values.size());
  std::size_t bytes = 0;
  check(cub_sum(nullptr, bytes, values.data(), nullptr, count));
  const auto scratch = std::make_shared<Buffer<char>>(gpu, static_cast<Index>(bytes));
  // The kernel writes the sum straight to the host.
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, sizeof(double)));
  const std::shared_ptr<double> sum(static_cast<double*>(pinned), cudaFreeHost);
  return [=]() mutable {
    check(cub_sum(scratch->view().data(), bytes, values.data(), sum.get(), count));
    check(cudaStreamSynchronize(nullptr));
    return *sum;
  };
}

std::function<void()> peer_copy(std::span<const double> from, std::span<double> to) {
  return [=] {
    check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault));
    check(cudaStreamSynchronize(nullptr));
  };
}

std::function<void()> peer_product(MatrixView<const double> a, MatrixView<const double> b,
                                   MatrixView<double> c) {
  return [=, cublas = open_cublas()] {
    const auto rows = static_cast<int>(c.rows());
    const auto cols = static_cast<int>(c.cols());
    const auto inner = static_cast<int>(a.cols());
    check(cublasDgemm(cublas.get(), CUBLAS_OP_N, CUBLAS_OP_N, cols, rows, inner, &one, b.data(),
                      cols, a.data(), inner, &zero, c.data(), cols));
    check(cudaStreamSynchronize(nullptr));
  };
}

std::function<void()> peer_families(const Device& gpu, const Segments& families,
                                    MatrixView<const double> x, std::span<const double> w,
                                    MatrixView<double> y) {
  return [call = std::make_shared<GroupedCall>(gpu, families, x, w, y)] { call->run(); };
}

}  // namespace kinplace::benchmark
