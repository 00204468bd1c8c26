find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(runtime_test)
target_compile_options(runtime_test PRIVATE -O1)
target_include_directories(runtime_test PRIVATE ${PROJECT_SOURCE_DIR}/apps)  # for poisson's solver
target_link_libraries(runtime_test PRIVATE runtime_under_test kernels_test_support GTest::gmock)
target_compile_definitions(
  runtime_test PRIVATE KINPLACE_CHECKPOINT_SAMPLE="${PROJECT_SOURCE_DIR}/tests/stored/version1/run.ckpt")
kinplace_add_folders(runtime_test all .)

foreach(ranks 1 2 3 7)
  kinplace_add_mpi_test(runtime.on_${ranks}_ranks ${ranks} runtime_test)
endforeach()

add_subdirectory(files)
