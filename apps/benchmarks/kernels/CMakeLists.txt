find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

add_executable(kernel-benchmark contest.cpp main.cpp products.cpp reductions.cpp xsum_peer.cpp)
# Of the internals it takes only the plain loops, which it shares with the probe.
target_link_libraries(kernel-benchmark PRIVATE kinplace_kernels_internals hwy::hwy OpenBLAS::OpenBLAS)
target_compile_definitions(kernel-benchmark
                           PRIVATE XSUM_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/xsum_peer.py")
set_target_properties(kernel-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/benchmarks)
