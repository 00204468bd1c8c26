find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(
  runtime_test
  balance_test.cpp
  checkpoint_test.cpp
  communicator_test.cpp
  device_fields_test.cpp
  distribution_test.cpp
  errors_test.cpp
  links_test.cpp
  linpack_test.cpp
  main.cpp
  probe_judgement_test.cpp
  probe_test.cpp
  subtree_test.cpp
  totals_test.cpp)
target_compile_options(runtime_test PRIVATE -O1)
target_link_libraries(runtime_test PRIVATE kinplace_runtime_internals kernels_test_support GTest::gmock)
target_compile_definitions(
  runtime_test PRIVATE KINPLACE_CHECKPOINT_SAMPLE="${PROJECT_SOURCE_DIR}/tests/stored/version1/run.ckpt")
kinplace_compile_by_folder(runtime_test)

foreach(ranks 1 2 3 7)
  kinplace_add_mpi_test(runtime.on_${ranks}_ranks ${ranks} runtime_test)
endforeach()
