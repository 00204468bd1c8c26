#include <kinplace/kernels/elementwise.hpp>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"
#include "kernels/resident_lists.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Returns `x` in the GPU's memory, where `copy` holds it if it lies on the host.
const double* elements_on_card(Backend& gpu, std::span<const double> x, CardArray<double>& copy) {
  if (gpu.holds(x.data())) {
    return x.data();
  }
  copy = {*gpu.resident(), std::ssize(x)};
  gpu.copy(std::as_writable_bytes(copy.view()), std::as_bytes(x));
  return copy.data();
}

void update_on_card(Backend& gpu, ElementOperands job) {
  const std::span out(job.out, job.count);
  CardArray<double> x;
  CardArray<double> y;
  const CardArray<double> result(*gpu.resident(), gpu.holds(job.out) ? 0 : job.count);
  job.x = elements_on_card(gpu, {job.x, out.size()}, x);
  job.y = elements_on_card(gpu, {job.y, out.size()}, y);
  job.out = result.size() > 0 ? result.data() : job.out;
  gpu.resident()->lists().update(job);
  if (result.size() > 0) {
    gpu.copy(std::as_writable_bytes(out), std::as_bytes(result.view()));
  }
  gpu.resident()->wait();
}

void update_elements(const Device& device, const ElementOperands& job) {
  if (job.count == 0) {
    return;
  }
  require_reachable(device, {job.x, job.y, job.out});
  if (device.backend().resident() != nullptr) {
    update_on_card(device.backend(), job);
  } else {
    update_on_host(job);
  }
}

}  // namespace
}  // namespace detail

void axpby(const Device& device, double a, std::span<const double> x, double b,
           std::span<double> y) {
  detail::require_shape("y", detail::as_matrix(y), std::ssize(x), 1);
  detail::require_separate({detail::as_matrix(x)}, detail::as_matrix(y));
  detail::update_elements(device, {std::ssize(y), x.data(), y.data(), y.data(), a, b});
}

void divide(const Device& device, std::span<const double> x, std::span<const double> y,
            std::span<double> out) {
  detail::require_shape("y", detail::as_matrix(y), std::ssize(x), 1);
  detail::require_shape("the quotient", detail::as_matrix(out), std::ssize(x), 1);
  detail::require_separate({detail::as_matrix(x), detail::as_matrix(y)}, detail::as_matrix(out));
  detail::update_elements(
      device,
      {.count = std::ssize(out), .x = x.data(), .y = y.data(), .out = out.data(), .divides = true});
}

}  // namespace kinplace
