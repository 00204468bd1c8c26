find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)
find_package(Threads REQUIRED)
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)

# The oracles and the helpers for GPUs, which the runtime's tests use too.
add_library(kernels_test_support STATIC)
target_compile_options(kernels_test_support PRIVATE -O1)
target_include_directories(kernels_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(kernels_test_support SYSTEM PUBLIC ${GMP_INCLUDE_DIR} ${MPFR_INCLUDE_DIR})
target_link_libraries(kernels_test_support PUBLIC kernels_under_test GTest::gtest hwy::hwy
                                                  Threads::Threads ${MPFR_LIBRARY} ${CMAKE_DL_LIBS})
kinplace_add_folders(kernels_test_support support support)

kinplace_add_test(
  kernels_test
  FOLDER .
  LIBRARIES kernels_test_support
  BATCHES reference cpu_*_threads1 cpu_*_threads3 gpu gpu_in_chunks gpu_resident)

# Highway lists the targets that this program could be compiled for, so it must leave out the same.
set_property(SOURCE support/backends.cpp
             PROPERTY COMPILE_DEFINITIONS $<TARGET_PROPERTY:kinplace_kernels,COMPILE_DEFINITIONS>)

if(KINPLACE_HAS_CUDA)
  set_property(SOURCE support/gpus.cpp PROPERTY COMPILE_DEFINITIONS KINPLACE_HAS_CUDA)
  kinplace_add_folders(kernels_test gpu gpu)
endif()

if(emulate)
  add_subdirectory(emulator)
  add_dependencies(kernels_test_support gpu_emulator)
  function(add_emulated_test name filter)
    add_test(NAME emulated/${name} COMMAND ${emulate} ${ARGN} $<TARGET_FILE:kernels_test>
                                           --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(emulated/${name} PROPERTIES TIMEOUT 600)
  endfunction()
  foreach(batch gpu gpu_in_chunks gpu_resident)
    add_emulated_test(${batch} */${batch})
  endforeach()
  add_emulated_test(back_end *Gpu*:HugeSizes.AreStrides*)
  add_emulated_test(oldest */gpu:FaultyGpu.*:GpuResident.* --architecture ${oldest_ptx})
endif()
