// Reductions and matrix products whose results have the same bits on every device and thread count.
// This header includes all of them, and needs no MPI.
//
//   auto device = Device::cpu();
//   double sum = reduce(device, values, Op::sum);
//   gemm(device, row_major(a, m, k), row_major(b, k, n), row_major(c, m, n));
#pragma once

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/elementwise.hpp>
#include <kinplace/kernels/errors.hpp>
#include <kinplace/kernels/gemm.hpp>
#include <kinplace/kernels/groups.hpp>
#include <kinplace/kernels/matrix_view.hpp>
#include <kinplace/kernels/memory.hpp>
#include <kinplace/kernels/reduce.hpp>
#include <kinplace/kernels/segments.hpp>
#include <kinplace/kernels/subtrees.hpp>
