// Arithmetic on corresponding elements, with which an iterative solver can keep its vectors on a
// device. Each product, sum and quotient is rounded, so results have the same bits on every device.
//
//   axpby(device, -step, product, 1, residual);  // residual -= step * product
//   divide(device, residual, diagonal, scaled);
//
// A GPU copies an operand in host memory whole. Both calls throw DeviceError, or ShapeError if
// sizes differ or the result overlaps another operand.
#pragma once

#include <span>

#include <kinplace/kernels/device.hpp>

namespace kinplace {

/// Sets y to a * x + b * y. Both are always read, even where their factor is 0.
void axpby(const Device& device, double a, std::span<const double> x, double b,
           std::span<double> y);

/// Sets `out` to x / y.
void divide(const Device& device, std::span<const double> x, std::span<const double> y,
            std::span<double> out);

}  // namespace kinplace
