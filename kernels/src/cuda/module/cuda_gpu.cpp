// Every call to the CUDA runtime and to cuBLAS.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <kinplace/kernels/errors.hpp>

#include "cuda/gpu.hpp"
#include "cuda/module/start_kernel.hpp"

namespace kinplace::detail::cuda {
namespace {

std::string advice(cudaError_t status) {
  switch (status) {
    case cudaErrorNoDevice:
      return "; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use the CPU";
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorUnsupportedPtxVersion:
      return "; install an NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
             std::to_string(CUDART_VERSION % 1000 / 10) + " or later, or use the CPU";
    case cudaErrorNoKernelImageForDevice:
      return "; add this card to CMAKE_CUDA_ARCHITECTURES and build again, or use the CPU";
    case cudaErrorMemoryAllocation:
      return "; run fewer programs or ranks on this GPU, or use the CPU";
    default:
      return "; check the GPU with nvidia-smi, or use the CPU";
  }
}

void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or the next launch would report it again
    throw DeviceError("CUDA could not " + std::string(action) + ": " + cudaGetErrorString(status) +
                      advice(status));
  }
}

void check(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw DeviceError("cuBLAS could not " + std::string(action) + ": " +
                      cublasGetStatusString(status) +
                      "; use the reproducible product, or use the CPU");
  }
}

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int ordinal) {
    int count = 0;
    check(cudaGetDeviceCount(&count), "find a GPU");
    check(count > 0 ? cudaSuccess : cudaErrorNoDevice, "find a GPU");
    ordinal_ = (ordinal % count + count) % count;
    check(cudaGetDeviceProperties(&properties_, ordinal_), "describe the GPU");
  }

  // No result depends on these calls, and at exit CUDA may have shut down already.
  ~CudaGpu() override {
    if (blas_ != nullptr && cudaSetDevice(ordinal_) == cudaSuccess) {
      cublasDestroy(blas_);
    }
  }

  [[nodiscard]] std::string name() const override { return properties_.name; }
  [[nodiscard]] int multiprocessors() const override { return properties_.multiProcessorCount; }

  std::size_t free_bytes() override {
    select();
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "measure free memory");
    return available;
  }

  void* allocate(std::size_t bytes) override {
    select();
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate memory");
    return memory;
  }

  // Destructors call this, so the next call reports a failure.
  void release(void* memory) noexcept override {
    cudaError_t status = cudaSetDevice(ordinal_);
    if (status == cudaSuccess) {
      status = cudaFree(memory);
    }
    if (unreported_ == cudaSuccess) {
      unreported_ = status;
    }
  }

  void clear(void* memory, std::size_t bytes) override {
    select();
    check(cudaMemset(memory, 0, bytes), "clear memory");
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    select();
    check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "copy to the GPU");
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    select();
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "finish and copy from the GPU");
  }

  void launch(const Launch& kernel, int blocks) override {
    select();
    start_kernel(kernel, blocks);
    check(cudaGetLastError(), "start a kernel");
  }

  void multiply(const BlasProduct& p) override {
    check(cublasDgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, p.m, p.n, p.k, &one, p.a, p.lda, p.b, p.ldb,
                      &zero, p.c, p.ldc),
          "multiply");
  }

  void multiply(const BlasGroups& g) override {
    const int count = static_cast<int>(g.sizes.size());
#if CUBLAS_VERSION >= 120500
    const std::vector<cublasOperation_t> plain(count, CUBLAS_OP_N);
    const std::vector<double> ones(count, one);
    const std::vector<double> zeros(count, zero);
    check(cublasDgemmGroupedBatched(blas(), plain.data(), plain.data(), g.m.data(), g.n.data(),
                                    g.k.data(), ones.data(), g.a, g.lda.data(), g.b, g.ldb.data(),
                                    zeros.data(), g.c, g.ldc.data(), count, g.sizes.data()),
          "multiply groups");
#else
    for (int i = 0, first = 0; i < count; first += g.sizes[i++]) {
      check(cublasDgemmBatched(blas(), CUBLAS_OP_N, CUBLAS_OP_N, g.m[i], g.n[i], g.k[i], &one,
                               g.a + first, g.lda[i], g.b + first, g.ldb[i], &zero, g.c + first,
                               g.ldc[i], g.sizes[i]),
            "multiply a batch");
    }
#endif
  }

 private:
  static constexpr double one = 1.0;
  static constexpr double zero = 0.0;

  /// CUDA's current device belongs to the thread, and any thread may call.
  void select() {
    check(std::exchange(unreported_, cudaSuccess), "finish and free memory");
    check(cudaSetDevice(ordinal_), "select the GPU");
  }

  /// Made on first use, since reproducible work never needs it.
  cublasHandle_t blas() {
    select();
    if (blas_ == nullptr) {
      cublasHandle_t handle = nullptr;
      check(cublasCreate(&handle), "start");
      blas_ = handle;
      check(cublasSetMathMode(blas_, CUBLAS_DEFAULT_MATH), "choose full precision");
    }
    return blas_;
  }

  int ordinal_ = 0;
  cudaDeviceProp properties_{};
  cublasHandle_t blas_ = nullptr;
  cudaError_t unreported_ = cudaSuccess;
};

}  // namespace
}  // namespace kinplace::detail::cuda

kinplace::detail::cuda::Gpu* kinplace_open_gpu(int ordinal) {
  return std::make_unique<kinplace::detail::cuda::CudaGpu>(ordinal).release();
}
