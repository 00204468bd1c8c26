// The calls to the CUDA runtime and to cuBLAS, with every status checked.
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <kinplace/kernels/errors.hpp>

#include "cuda/gpu.hpp"
#include "cuda/module/cublas_calls.hpp"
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
    case cudaErrorHostMemoryAlreadyRegistered:
      return "; pin each range of memory only once, or use the CPU";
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

/// Destroys a handle and ignores errors: no result depends on it, and CUDA may have shut down.
template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

std::atomic<bool> is_exiting = false;

/// Leaks the handle of a static Device, because cuBLAS can crash once its exit handlers have run.
void close_cublas(cublasHandle_t handle) {
  if (!is_exiting) {
    cublasDestroy(handle);
  }
}

int visible_ordinal(int ordinal) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  check(count > 0 ? cudaSuccess : cudaErrorNoDevice, "find a GPU");
  return (ordinal % count + count) % count;
}

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  return properties;
}

/// Returns a multiprocessor's operations on doubles in a cycle, on tensor cores if it has them.
int double_operations(int major, int minor) {
  if (minor != 0 || major > 10) {
    return 4;  // Cards for graphics and inference have two units for doubles.
  }
  return major == 7 ? 64 : major == 9 ? 256 : 128;
}

GpuRating rate(const cudaDeviceProp& properties) {
  constexpr double usual_clock = 1.4e9;
  return {.name = properties.name,
          .flops = usual_clock * properties.multiProcessorCount *
                   double_operations(properties.major, properties.minor),
          .memory_bytes = static_cast<double>(properties.totalGlobalMem),
          .identity =
              std::hash<std::string_view>{}({properties.uuid.bytes, sizeof properties.uuid.bytes})};
}

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int ordinal) : ordinal_(visible_ordinal(ordinal)) {
    select();
    const cudaDeviceProp properties = properties_of(ordinal_);
    card_ = {.name = properties.name,
             .multiprocessors = properties.multiProcessorCount,
             .has_tensor_cores = tensor_kernel_architecture() >= 80,
             .identity = rate(properties).identity};
    create_streams();
    if (properties.memoryPoolsSupported != 0) {
      create_pool();
    }
  }

  ~CudaGpu() override { cudaSetDevice(ordinal_); }

  [[nodiscard]] Card card() const override { return card_; }

  std::size_t free_bytes() override {
    select();
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "measure free memory");
    return available + pool_bytes(cudaMemPoolAttrReservedMemCurrent) -
           pool_bytes(cudaMemPoolAttrUsedMemCurrent);
  }

  Residence residence(const void* memory) override {
    select();
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, memory), "tell where memory lies");
    if (found.type == cudaMemoryTypeDevice) {
      return found.device == ordinal_ ? Residence::this_gpu : Residence::other_gpu;
    }
    if (found.type == cudaMemoryTypeHost) {
      return Residence::pinned;
    }
    return found.type == cudaMemoryTypeManaged ? Residence::this_gpu : Residence::pageable;
  }

  void* allocate(Memory kind, std::size_t bytes, int stream) override {
    select();
    void* memory = nullptr;
    if (kind == Memory::pinned) {
      check(cudaMallocHost(&memory, bytes), "allocate pinned memory");
    } else if (is_pooled(kind)) {
      check(cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), handle(stream)),
            "allocate working memory");
    } else {
      check(cudaMalloc(&memory, bytes), "allocate memory");
    }
    return memory;
  }

  void release(Memory kind, void* memory, int stream) noexcept override {
    defer(cudaSetDevice(ordinal_));
    if (kind == Memory::pinned) {
      defer(cudaFreeHost(memory));
    } else if (is_pooled(kind)) {
      defer(cudaFreeAsync(memory, handle(stream)));
    } else {
      defer(cudaStreamSynchronize(handle(stream)));
      defer(cudaFree(memory));
    }
  }

  void pin(void* memory, std::size_t bytes) override {
    select();
    cudaError_t status = cudaHostRegister(memory, bytes, cudaHostRegisterMapped);
    // A mapping that the process may not write, such as a file's, is refused without this flag.
    if (status != cudaSuccess &&
        cudaHostRegister(memory, bytes, cudaHostRegisterMapped | cudaHostRegisterReadOnly) ==
            cudaSuccess) {
      cudaGetLastError();
      status = cudaSuccess;
    }
    check(status, "pin host memory");
  }

  void* mapped(void* memory) override {
    select();
    void* on_card = nullptr;
    check(cudaHostGetDevicePointer(&on_card, memory, 0), "map host memory");
    return on_card;
  }

  void unpin(void* memory) noexcept override {
    defer(cudaSetDevice(ordinal_));
    defer(cudaHostUnregister(memory));
  }

  void clear(void* memory, std::size_t bytes, int stream) override {
    select();
    check(cudaMemsetAsync(memory, 0, bytes, handle(stream)), "clear memory");
  }

  void copy(void* to, const void* from, std::size_t bytes, int stream) override {
    select();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle(stream)), "copy memory");
  }

  void launch(const Launch& kernel, int blocks, int stream) override {
    select();
    check(start_kernel(kernel, blocks, handle(stream)), "start a kernel");
  }

  void multiply(const BlasCall& call, int stream) override {
    cublasHandle_t on = blas(stream);
    check(std::visit([on](const auto& products) { return call_cublas(on, products); }, call),
          "multiply");
  }

  void wait(int stream) override {
    // Whatever else has failed, nothing may still be running when this returns.
    defer(cudaSetDevice(ordinal_));
    check(cudaStreamSynchronize(handle(stream)), "finish its work");
    select();
  }

  void adopt(cudaStream_t stream) override { callers_stream_ = stream; }

 private:
  [[nodiscard]] cudaStream_t handle(int stream) const {
    return stream == default_stream ? callers_stream_ : streams_.at(stream).get();
  }

  [[nodiscard]] bool is_pooled(Memory kind) const {
    return kind == Memory::scratch && pool_ != nullptr;
  }

  /// Returns the architecture that the kernel was compiled for, which may be older than the GPU.
  static int tensor_kernel_architecture() {
    cudaFuncAttributes attributes{};
    check(describe_tensor_kernel(attributes), "load the kernels");
    return attributes.ptxVersion;
  }

  void create_streams() {
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "create a stream");
    for (int number = 0; number < default_stream; ++number) {
      // A wait for the default stream must not wait for the work in the background.
      const bool is_background = number == background_stream;
      cudaStream_t created = nullptr;
      check(cudaStreamCreateWithPriority(&created,
                                         is_background ? cudaStreamNonBlocking : cudaStreamDefault,
                                         is_background ? least : greatest),
            "create a stream");
      streams_.at(number).reset(created);
    }
  }

  /// Creates a private memory pool, so that the settings of the caller's pool stay untouched.
  void create_pool() {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal_;
    cudaMemPool_t created = nullptr;
    check(cudaMemPoolCreate(&created, &properties), "create a memory pool");
    pool_.reset(created);
    std::uint64_t kept_between_calls = std::uint64_t{512} << 20;
    check(cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &kept_between_calls),
          "set up a memory pool");
  }

  [[nodiscard]] std::uint64_t pool_bytes(cudaMemPoolAttr which) const {
    std::uint64_t bytes = 0;
    if (pool_ != nullptr) {
      check(cudaMemPoolGetAttribute(pool_.get(), which, &bytes), "measure a memory pool");
    }
    return bytes;
  }

  /// Saves the error of a call that must not throw. The next call that may throw reports it.
  void defer(cudaError_t status) noexcept {
    if (unreported_ == cudaSuccess) {
      unreported_ = status;
    }
  }

  /// Selects this GPU. CUDA's current device is per thread, and calls may come from any thread.
  void select() {
    check(std::exchange(unreported_, cudaSuccess), "finish and free memory");
    check(cudaSetDevice(ordinal_), "select the GPU");
  }

  /// Returns a stream's cuBLAS handle, created on first use. The default math mode keeps TF32 off.
  cublasHandle_t blas(int stream) {
    select();
    auto& owned = blas_.at(stream);
    if (owned == nullptr) {
      cublasHandle_t created = nullptr;
      check(cublasCreate(&created), "start");
      Owned<cublasHandle_t, close_cublas> until_ready(created);
      // Exit handlers run in reverse order, so this one comes before those of cuBLAS.
      [[maybe_unused]] static const int once = std::atexit([] { is_exiting = true; });
      check(cublasSetMathMode(created, CUBLAS_DEFAULT_MATH), "choose full precision");
      check(cublasSetStream(created, handle(stream)), "choose a stream");
      owned = std::move(until_ready);
    }
    return owned.get();
  }

  int ordinal_ = 0;
  Card card_;
  cudaError_t unreported_ = cudaSuccess;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  std::array<Owned<cudaStream_t, cudaStreamDestroy>, default_stream> streams_;
  cudaStream_t callers_stream_ = nullptr;  ///< Null is CUDA's name for the default stream.
  std::array<Owned<cublasHandle_t, close_cublas>, default_stream> blas_;
};

}  // namespace
}  // namespace kinplace::detail::cuda

kinplace::detail::cuda::Gpu* kinplace_open_gpu(int ordinal) {
  return std::make_unique<kinplace::detail::cuda::CudaGpu>(ordinal).release();
}

void kinplace_describe_gpu(int ordinal, kinplace::detail::GpuRating& rating) {
  using namespace kinplace::detail::cuda;
  rating = rate(properties_of(visible_ordinal(ordinal)));
}
