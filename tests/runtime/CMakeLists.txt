find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(
  runtime_test
  balance_test.cpp
  communicator_test.cpp
  device_fields_test.cpp
  distribution_test.cpp
  errors_test.cpp
  links_test.cpp
  main.cpp
  subtree_test.cpp
  totals_test.cpp)
target_compile_options(runtime_test PRIVATE -O1)
target_link_libraries(runtime_test PRIVATE kinplace_runtime_internals kernels_test_support GTest::gmock)
kinplace_compile_by_folder(runtime_test)

# Open MPI refuses root, and more ranks than cores, unless told otherwise. Other MPIs ignore these.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
foreach(ranks 1 2 3 7)
  add_test(NAME runtime.on_${ranks}_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                   $<TARGET_FILE:runtime_test>)
  set_tests_properties(runtime.on_${ranks}_ranks PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endforeach()
