# Built on request only: cmake --build build --target runtime-benchmark
find_path(ZOLTAN_INCLUDE_DIR zoltan.h PATH_SUFFIXES trilinos)
find_library(ZOLTAN_LIBRARY NAMES trilinos_zoltan zoltan)
mark_as_advanced(ZOLTAN_INCLUDE_DIR ZOLTAN_LIBRARY)
if(NOT ZOLTAN_INCLUDE_DIR OR NOT ZOLTAN_LIBRARY)
  return()
endif()

add_executable(runtime-benchmark EXCLUDE_FROM_ALL)
target_include_directories(runtime-benchmark SYSTEM PRIVATE ${ZOLTAN_INCLUDE_DIR})
target_include_directories(runtime-benchmark PRIVATE ${PROJECT_SOURCE_DIR}/kernels/interface)
target_link_libraries(runtime-benchmark PRIVATE kinplace::runtime ${ZOLTAN_LIBRARY})
find_path(PARMETIS_INCLUDE_DIR parmetis.h)
find_library(PARMETIS_LIBRARY parmetis)
mark_as_advanced(PARMETIS_INCLUDE_DIR PARMETIS_LIBRARY)
if(PARMETIS_INCLUDE_DIR AND PARMETIS_LIBRARY)
  target_compile_definitions(runtime-benchmark PRIVATE HAS_PARMETIS)
  target_include_directories(runtime-benchmark SYSTEM PRIVATE ${PARMETIS_INCLUDE_DIR})
  target_link_libraries(runtime-benchmark PRIVATE ${PARMETIS_LIBRARY})
endif()
set_target_properties(
  runtime-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks
                               EXPORT_COMPILE_COMMANDS OFF)
kinplace_add_folders(runtime-benchmark all .)
set_source_files_properties(
  tuned_sweep.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                             COMPILE_OPTIONS "-march=native;-fopenmp-simd;-ffp-contract=fast")
