#include "watched_mpi.hpp"

#include <list>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <mpi.h>

#include "kernels/backend.hpp"

namespace kinplace::test {
namespace {

struct Bounces {
  Device gpu;
  /// The host's copy of every message that lay on the GPU.
  std::list<std::vector<std::byte>> copies{};
  /// For each receive in progress, where it belongs on the GPU and where it arrives.
  std::map<MPI_Request, std::pair<std::byte*, std::span<std::byte>>> receives{};
};

Index bytes_sent = 0;
std::optional<Bounces> bounces;

Index bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  return Index{count} * size;
}

/// Returns host memory that stands in for a message on the GPU, or nothing for any other.
std::span<std::byte> bounce(const void* message, Index bytes) {
  if (!bounces || bytes == 0 || !bounces->gpu.backend().holds(message)) {
    return {};
  }
  return bounces->copies.emplace_back(bytes);
}

void complete(std::span<const MPI_Request> requests) {
  for (MPI_Request request : requests) {
    if (bounces && bounces->receives.contains(request)) {
      const auto [on_gpu, copy] = bounces->receives.extract(request).mapped();
      bounces->gpu.backend().copy({on_gpu, copy.size()}, copy);
    }
  }
}

}  // namespace

Index take_bytes_sent() {
  return std::exchange(bytes_sent, 0);
}

CudaAwareMpi::CudaAwareMpi(const Device& gpu) {
  bounces = {gpu};
}

CudaAwareMpi::~CudaAwareMpi() {
  bounces.reset();
}

Index CudaAwareMpi::messages_on_gpu() {
  return std::ssize(bounces->copies);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPIX_Query_cuda_support() {
  const auto real = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "MPIX_Query_cuda_support"));
  return bounces || (real != nullptr && real() == 1) ? 1 : 0;
}

extern "C" int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  bytes_sent += bytes_of(count, type);
  if (const auto copy = bounce(from, bytes_of(count, type)); !copy.empty()) {
    bounces->gpu.backend().copy(copy, {static_cast<const std::byte*>(from), copy.size()});
    from = copy.data();
  }
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}

extern "C" int MPI_Irecv(void* to, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  const auto copy = bounce(to, bytes_of(count, type));
  const int status =
      PMPI_Irecv(copy.empty() ? to : copy.data(), count, type, rank, tag, comm, request);
  if (!copy.empty()) {
    bounces->receives[*request] = {static_cast<std::byte*>(to), copy};
  }
  return status;
}

extern "C" int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const std::vector<MPI_Request> before(requests, requests + (bounces ? count : 0));
  const int status = PMPI_Waitall(count, requests, statuses);
  complete(before);
  return status;
}

extern "C" int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  const std::vector<MPI_Request> before(requests, requests + (bounces ? count : 0));
  const int status = PMPI_Testall(count, requests, done, statuses);
  complete(std::span(before).first(*done != 0 ? before.size() : 0));
  return status;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace kinplace::test
