// Every product and solve that we ask of cuBLAS.
#pragma once

#include <functional>
#include <type_traits>
#include <vector>

#include <cublas_v2.h>

#include "cuda/gpu.hpp"

namespace kinplace::detail::cuda {

template <class T, class ForFloat, class ForDouble>
auto by_type(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

inline cublasOperation_t operation(bool transpose) {
  return transpose ? CUBLAS_OP_T : CUBLAS_OP_N;
}

template <class T>
cublasStatus_t call_cublas(cublasHandle_t handle, const BlasProduct<T>& p) {
  const BlasForm<T>& s = p.form;
  return by_type<T>(cublasSgemm, cublasDgemm)(handle, operation(s.transpose_a),
                                              operation(s.transpose_b), s.m, s.n, s.k, &s.alpha,
                                              p.a, s.lda, p.b, s.ldb, &s.beta, p.c, s.ldc);
}

inline cublasStatus_t call_cublas(cublasHandle_t handle, const BlasSolve& s) {
  const double one = 1;
  return cublasDtrsm(handle, s.is_transposed ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                     CUBLAS_FILL_MODE_LOWER, operation(s.is_transposed), CUBLAS_DIAG_UNIT, s.m, s.n,
                     &one, s.a, s.lda, s.b, s.ldb);
}

#if CUBLAS_VERSION >= 120500
template <class T>
cublasStatus_t call_cublas(cublasHandle_t handle, const BlasGroups<T>& g) {
  const auto each = [&](auto field) {
    std::vector<std::decay_t<decltype(field(g.forms[0]))>> values;
    values.reserve(g.forms.size());
    for (const BlasForm<T>& form : g.forms) {
      values.push_back(field(form));
    }
    return values;
  };
  using Form = BlasForm<T>;
  using std::mem_fn;
  return by_type<T>(cublasSgemmGroupedBatched, cublasDgemmGroupedBatched)(
      handle, each([](const Form& form) { return operation(form.transpose_a); }).data(),
      each([](const Form& form) { return operation(form.transpose_b); }).data(),
      each(mem_fn(&Form::m)).data(), each(mem_fn(&Form::n)).data(), each(mem_fn(&Form::k)).data(),
      each(mem_fn(&Form::alpha)).data(), g.a, each(mem_fn(&Form::lda)).data(), g.b,
      each(mem_fn(&Form::ldb)).data(), each(mem_fn(&Form::beta)).data(), g.c,
      each(mem_fn(&Form::ldc)).data(), static_cast<int>(g.forms.size()), g.sizes.data());
}
#else
/// Makes one batched call for each group, because cuBLAS before 12.5 has no grouped call.
template <class T>
cublasStatus_t call_cublas(cublasHandle_t handle, const BlasGroups<T>& g) {
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  Index first = 0;
  for (std::size_t i = 0; i < g.forms.size() && status == CUBLAS_STATUS_SUCCESS; ++i) {
    const BlasForm<T>& s = g.forms[i];
    status = by_type<T>(cublasSgemmBatched, cublasDgemmBatched)(
        handle, operation(s.transpose_a), operation(s.transpose_b), s.m, s.n, s.k, &s.alpha,
        g.a + first, s.lda, g.b + first, s.ldb, &s.beta, g.c + first, s.ldc, g.sizes[i]);
    first += g.sizes[i];
  }
  return status;
}
#endif

}  // namespace kinplace::detail::cuda
