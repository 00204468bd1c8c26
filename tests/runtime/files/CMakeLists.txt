add_executable(runtime_files_test ../main.cpp)
target_compile_options(runtime_files_test PRIVATE -O0)
target_include_directories(runtime_files_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(runtime_files_test PRIVATE runtime_under_test GTest::gtest)
kinplace_add_folders(runtime_files_test all .)

foreach(ranks 1 2 3 7)
  kinplace_add_mpi_test(runtime.files_on_${ranks}_ranks ${ranks} runtime_files_test)
endforeach()
