find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

add_executable(kernel-benchmark contest.cpp main.cpp plain_simd.cpp products.cpp reductions.cpp
                                xsum_peer.cpp)
target_include_directories(kernel-benchmark PRIVATE .)
target_link_libraries(kernel-benchmark PRIVATE kinplace::kernels hwy::hwy OpenBLAS::OpenBLAS)
# The peers use the instruction sets that the kernels use.
target_compile_definitions(
  kernel-benchmark PRIVATE $<TARGET_PROPERTY:kinplace_kernels,COMPILE_DEFINITIONS>
                           XSUM_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/xsum_peer.py")
set_target_properties(kernel-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/benchmarks)
