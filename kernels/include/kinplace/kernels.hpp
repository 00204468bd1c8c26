// Reductions and matrix products with the same bits on every device. Needs no MPI.
#pragma once

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/errors.hpp>
#include <kinplace/kernels/gemm.hpp>
#include <kinplace/kernels/groups.hpp>
#include <kinplace/kernels/matrix_view.hpp>
#include <kinplace/kernels/memory.hpp>
#include <kinplace/kernels/reduce.hpp>
#include <kinplace/kernels/segments.hpp>
