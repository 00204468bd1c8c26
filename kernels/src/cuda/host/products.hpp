// Products by segments on the GPU. Each is built once for its operands and runs any number of
// times.
#pragma once

#include <span>
#include <vector>

#include "cuda/host/device_array.hpp"

namespace kinplace::detail::cuda {

/// c = a * factor, for dense row-major matrices in device memory. Each segment has its own factor;
/// they lie one after another. `width` is not 0.
struct DeviceOperands {
  const double* a = nullptr;
  const double* factors = nullptr;
  double* c = nullptr;
  Index inner = 0;
  Index width = 0;
};

class ReproducibleProduct {
 public:
  ReproducibleProduct(Gpu& gpu, const DeviceOperands& operands, std::span<const Index> offsets);

  void run() const;

 private:
  [[nodiscard]] BandProduct over(const DeviceArray<Band>& bands) const;

  Gpu* gpu_;
  DeviceOperands operands_;
  DeviceArray<Band> strips_;
  DeviceArray<Band> tiles_;
};

/// The inner size is not 0.
class VendorProduct {
 public:
  VendorProduct(Gpu& gpu, const DeviceOperands& operands, std::span<const Index> offsets);

  void run() const;

 private:
  void group(std::vector<BlasProduct> products);

  Gpu* gpu_;
  std::vector<BlasProduct> large_;
  BlasGroups small_;
  DeviceArray<const double*> small_a_;
  DeviceArray<const double*> small_b_;
  DeviceArray<double*> small_c_;
};

}  // namespace kinplace::detail::cuda
