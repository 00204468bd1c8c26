# Built on request only: cmake --build build --target runtime-benchmark
find_path(ZOLTAN_INCLUDE_DIR zoltan.h PATH_SUFFIXES trilinos)
find_library(ZOLTAN_LIBRARY NAMES trilinos_zoltan zoltan)
mark_as_advanced(ZOLTAN_INCLUDE_DIR ZOLTAN_LIBRARY)
if(NOT ZOLTAN_INCLUDE_DIR OR NOT ZOLTAN_LIBRARY)
  return()
endif()
find_package(hwy REQUIRED)

add_executable(
  runtime-benchmark EXCLUDE_FROM_ALL
  ../kernels/plain_simd.cpp
  halos.cpp
  main.cpp
  memory.cpp
  rebalancing.cpp
  timing.cpp
  totals.cpp
  workload.cpp
  zoltan_peer.cpp)
target_include_directories(runtime-benchmark PRIVATE ../kernels)
target_include_directories(runtime-benchmark SYSTEM PRIVATE ${ZOLTAN_INCLUDE_DIR})
target_link_libraries(runtime-benchmark PRIVATE kinplace::runtime hwy::hwy ${ZOLTAN_LIBRARY})
# The plain sum uses the instruction sets that the kernels use.
target_compile_definitions(runtime-benchmark
                           PRIVATE $<TARGET_PROPERTY:kinplace_kernels,COMPILE_DEFINITIONS>)
set_target_properties(
  runtime-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks
                               EXPORT_COMPILE_COMMANDS OFF)
kinplace_compile_by_folder(runtime-benchmark)
