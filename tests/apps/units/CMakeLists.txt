# The parts of the commands that are easier to test by calling them.
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(app_units_test ../../runtime/main.cpp)
target_compile_options(app_units_test PRIVATE -O1)
target_link_libraries(app_units_test PRIVATE kinplace_app_mpi kernels_test_support GTest::gmock)
kinplace_add_folders(app_units_test all .)

foreach(ranks 1 2 3 7)
  kinplace_add_mpi_test(apps.units_on_${ranks}_ranks ${ranks} app_units_test)
endforeach()
