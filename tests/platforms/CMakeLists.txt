# Only scripts/check-platforms builds these.

add_executable(result_bytes EXCLUDE_FROM_ALL result_bytes.cpp)
target_compile_options(result_bytes PRIVATE -O0)
target_link_libraries(result_bytes PRIVATE kinplace::kernels)

if(NOT TARGET kinplace::runtime)
  return()
endif()

find_package(MPI REQUIRED COMPONENTS CXX)

# The runtime's lowest layers with their tests, which build in a fraction of runtime_test's time.
add_executable(runtime_quick_test EXCLUDE_FROM_ALL)
target_include_directories(
  runtime_quick_test PRIVATE ${PROJECT_SOURCE_DIR}/tests
                             $<TARGET_PROPERTY:kinplace_runtime,INCLUDE_DIRECTORIES>)
target_link_libraries(runtime_quick_test PRIVATE kinplace::kernels kinplace::partition fmt::fmt GTest::gmock
                                                 MPI::MPI_CXX ${MPFR_LIBRARY})
set_target_properties(runtime_quick_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(sources ${PROJECT_SOURCE_DIR}/runtime/src)
kinplace_add_folders(runtime_quick_test files ${sources}/mpi ${sources}/files)
kinplace_add_folders(runtime_quick_test core ${sources}/distribution ${sources}/operations)
set(tests main communicator_test distribution_test errors_test totals_test)
list(TRANSFORM tests REPLACE ".+" ../runtime/\\0.cpp)
set(oracle ../kernels/support/matrix.cpp ../kernels/support/oracle.cpp)
target_sources(runtime_quick_test PRIVATE ${tests} ${oracle})
set_source_files_properties(${oracle} PROPERTIES UNITY_GROUP oracle)
set_source_files_properties(${tests} PROPERTIES UNITY_GROUP tests)
