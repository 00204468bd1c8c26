find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

add_executable(kernel-benchmark contest.cpp main.cpp products.cpp reductions.cpp xsum_peer.cpp)
target_include_directories(kernel-benchmark PRIVATE ${PROJECT_SOURCE_DIR}/kernels/interface)
target_link_libraries(kernel-benchmark PRIVATE kinplace::kernels hwy::hwy OpenBLAS::OpenBLAS)
target_compile_definitions(kernel-benchmark
                           PRIVATE XSUM_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/xsum_peer.py")
set_target_properties(kernel-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/benchmarks)
