find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)
find_package(Threads REQUIRED)
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)

# The oracles and the simulated GPU, which the runtime's tests use too.
add_library(kernels_test_support STATIC)
target_compile_options(kernels_test_support PRIVATE -O1)
target_include_directories(kernels_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(kernels_test_support SYSTEM PUBLIC ${GMP_INCLUDE_DIR} ${MPFR_INCLUDE_DIR})
target_link_libraries(kernels_test_support PUBLIC kernels_under_test GTest::gtest hwy::hwy
                                                  OpenBLAS::OpenBLAS Threads::Threads ${MPFR_LIBRARY})
kinplace_add_folders(kernels_test_support harness harness)
kinplace_add_folders(kernels_test_support support support)

kinplace_add_test(
  kernels_test
  FOLDER .
  LIBRARIES kernels_test_support
  BATCHES reference cpu_*_threads1 cpu_*_threads3 harness harness_in_chunks harness_resident)
# It has kernels of its own, so the sanitizers instrument it.
kinplace_add_test(harness_test FOLDER harness/test LIBRARIES kernels_test_support)

# Highway lists the targets that this program could be compiled for, so it must leave out the same.
set_property(SOURCE support/backends.cpp
             PROPERTY COMPILE_DEFINITIONS $<TARGET_PROPERTY:kinplace_kernels,COMPILE_DEFINITIONS>)
# "#pragma unroll" is for nvcc.
set_property(SOURCE harness/simulated_gpu.cpp PROPERTY COMPILE_OPTIONS -Wno-unknown-pragmas)
