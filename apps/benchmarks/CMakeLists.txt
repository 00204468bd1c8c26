find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenBLAS REQUIRED MODULE)

add_executable(plain-reduce plain_reduce.cpp)
target_link_libraries(plain-reduce PRIVATE kinplace::partition MPI::MPI_CXX OpenBLAS::OpenBLAS)
set_target_properties(plain-reduce PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              ${PROJECT_BINARY_DIR}/benchmarks)
