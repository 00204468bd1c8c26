#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>
#include <kinplace/kernels/segments.hpp>

namespace kinplace {

enum class GemmMode {
  /// Each element is one chain of fused multiply-adds over ascending k, from +0, and so has the
  /// same bits on every device and thread count.
  reproducible,
  /// OpenBLAS or cuBLAS. The last bits depend on the library, the device and the shapes.
  vendor,
};

struct GemmOptions {
  GemmMode mode = GemmMode::reproducible;
};

/// c = alpha * a * b + beta * c. A reproducible element whose chain is t becomes
/// fma(alpha, t, beta * c). Where beta is 0 it becomes alpha * t, and c is not read; where alpha is
/// 0, t is +0, and a and b are not read.
template <class T>
  requires std::same_as<T, float> || std::same_as<T, double>
struct Product {
  MatrixView<const T> a{};
  MatrixView<const T> b{};
  MatrixView<T> c{};
  T alpha = 1;
  T beta = 0;
};

/// Many products of any sizes in one call. No output may overlap another, or any input.
/// Throws ShapeError or DeviceError.
void gemm_grouped(const Device& device, std::span<const Product<double>> products,
                  const GemmOptions& options = {});
void gemm_grouped(const Device& device, std::span<const Product<float>> products,
                  const GemmOptions& options = {});

/// One Product. Throws ShapeError or DeviceError.
template <class T>
void gemm(const Device& device, std::type_identity_t<T> alpha,
          std::type_identity_t<MatrixView<const T>> a, std::type_identity_t<MatrixView<const T>> b,
          std::type_identity_t<T> beta, MatrixView<T> c, const GemmOptions& options = {}) {
  const Product<T> product{a, b, c, alpha, beta};
  gemm_grouped(device, std::span(&product, 1), options);
}

/// c = a * b. Throws ShapeError or DeviceError.
void gemm(const Device& device, MatrixView<const double> a, MatrixView<const double> b,
          MatrixView<double> c, const GemmOptions& options = {});

template <std::same_as<float> T>
void gemm(const Device& device, std::type_identity_t<MatrixView<const T>> a,
          std::type_identity_t<MatrixView<const T>> b, MatrixView<T> c,
          const GemmOptions& options = {}) {
  gemm(device, 1, a, b, 0, c, options);
}

/// Stacks each segment's rows of `a` and multiplies them by that segment's factor in one product.
/// `c` has a row for each position of `segments`. Throws ShapeError or DeviceError.
void gemm_segments(const Device& device, MatrixView<const double> a, const Segments& segments,
                   const Factors& b, MatrixView<double> c, const GemmOptions& options = {});

}  // namespace kinplace
