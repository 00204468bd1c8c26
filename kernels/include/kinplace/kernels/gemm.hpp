// Matrix products (GEMM), singly or in batches. By default the result has the same bits on every
// device and thread count. The views carry their shapes, which are checked:
//
//   gemm(device, row_major(a, m, k), row_major(b, k, n), row_major(c, m, n));  // c = a * b
//   gemm(device, 2.0, x, transposed(w), 1.0, y, {.mode = GemmMode::vendor});   // y += 2 x w'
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
  /// OpenBLAS or cuBLAS computes the product. The last bits depend on library, device and shapes.
  vendor,
};

struct GemmOptions {
  GemmMode mode = GemmMode::reproducible;
};

/// The operands of c = alpha * a * b + beta * c. In reproducible mode, with t an element of a * b,
/// the result is fma(alpha, t, beta * c). If beta is 0, it is alpha * t and c is not read. If alpha
/// is 0, t is +0 and a and b are not read.
template <class T>
  requires std::same_as<T, float> || std::same_as<T, double>
struct Product {
  MatrixView<const T> a{};
  MatrixView<const T> b{};
  MatrixView<T> c{};
  T alpha = 1;
  T beta = 0;
};

/// Computes many products of any sizes in one call. No output may overlap another output or any
/// input. Throws ShapeError or DeviceError.
void gemm_grouped(const Device& device, std::span<const Product<double>> products,
                  const GemmOptions& options = {});
void gemm_grouped(const Device& device, std::span<const Product<float>> products,
                  const GemmOptions& options = {});

/// Computes c = alpha * a * b + beta * c, as Product describes. Throws ShapeError or DeviceError.
template <class T>
void gemm(const Device& device, std::type_identity_t<T> alpha,
          std::type_identity_t<MatrixView<const T>> a, std::type_identity_t<MatrixView<const T>> b,
          std::type_identity_t<T> beta, MatrixView<T> c, const GemmOptions& options = {}) {
  const Product<T> product{a, b, c, alpha, beta};
  gemm_grouped(device, std::span(&product, 1), options);
}

/// Computes c = a * b. Throws ShapeError or DeviceError.
void gemm(const Device& device, MatrixView<const double> a, MatrixView<const double> b,
          MatrixView<double> c, const GemmOptions& options = {});

template <std::same_as<float> T>
void gemm(const Device& device, std::type_identity_t<MatrixView<const T>> a,
          std::type_identity_t<MatrixView<const T>> b, MatrixView<T> c,
          const GemmOptions& options = {}) {
  gemm(device, 1, a, b, 0, c, options);
}

/// Multiplies each segment's rows of `a` by that segment's matrix in `b`. Row p of `c` gets the
/// product for row segments.row(p) of `a`. Throws ShapeError or DeviceError.
void gemm_segments(const Device& device, MatrixView<const double> a, const Segments& segments,
                   const Factors& b, MatrixView<double> c, const GemmOptions& options = {});

}  // namespace kinplace
