find_package(hwy REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)

kinplace_add_test(
  kernels_test
  SOURCES gemm_test.cpp
          reduce_products_test.cpp
          reduce_test.cpp
          shape_errors_test.cpp
          targets_test.cpp
          support/backends.cpp
          support/matrix.cpp
          support/oracle.cpp
          support/samples.cpp
  LIBRARIES kinplace_kernels_internals hwy::hwy ${MPFR_LIBRARY})
target_include_directories(kernels_test SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})

# Highway lists the targets that this program could be compiled for, so it must leave out the same.
target_compile_definitions(kernels_test
                           PRIVATE $<TARGET_PROPERTY:kinplace_kernels,COMPILE_DEFINITIONS>)
