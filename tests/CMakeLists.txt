find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Unlike the programs, the tests may include a library's private headers.
foreach(library partition kernels runtime)
  add_library(${library}_under_test INTERFACE)
  target_include_directories(${library}_under_test INTERFACE ../${library}/interface ../${library}/src)
  target_link_libraries(${library}_under_test INTERFACE kinplace_${library} TBB::tbb)
endforeach()
if(NOT KINPLACE_KERNELS_ONLY)
  find_package(fmt REQUIRED)
  target_link_libraries(partition_under_test INTERFACE fmt::fmt)
  target_link_libraries(runtime_under_test INTERFACE kernels_under_test partition_under_test)
endif()

# `emulate` starts a command on the emulated card, if the build has PTX for an H100 or older.
set(ptx_architectures ${CMAKE_CUDA_ARCHITECTURES})
list(TRANSFORM ptx_architectures REPLACE "-virtual$" "")
list(FILTER ptx_architectures INCLUDE REGEX "^([78][0-9]|90)$")
list(SORT ptx_architectures)
if(KINPLACE_HAS_CUDA AND ptx_architectures)
  list(GET ptx_architectures 0 oldest_ptx)
  set(emulate ${PROJECT_SOURCE_DIR}/scripts/gpu-emulate --build ${PROJECT_BINARY_DIR})
endif()

# kinplace_add_test(NAME FOLDER ... LIBRARIES ... [BATCHES ...]): a GoogleTest program, one CTest
# entry a test. To save process starts, all tests with a parameter named in BATCHES share one entry.
function(kinplace_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "LIBRARIES;BATCHES")
  add_executable(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE -O1)  # builds in half the time of -O3
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  kinplace_add_folders(${name} ${name} ${arg_FOLDER})
  set(singles "*")
  set(separator "-")
  foreach(batch ${arg_BATCHES})
    add_test(NAME ${name}/${batch} COMMAND ${name} --gtest_brief=1 --gtest_filter=*/${batch})
    set_tests_properties(${name}/${batch} PROPERTIES TIMEOUT 600)
    string(APPEND singles "${separator}*/${batch}")
    set(separator ":")
  endforeach()
  gtest_discover_tests(${name} TEST_FILTER ${singles} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

# kinplace_add_mpi_test(NAME RANKS PROGRAM [ARGUMENT...]): its GPU is the emulated card, if any.
function(kinplace_add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${emulate} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                $<TARGET_FILE:${program}> ${ARGN})
  # Open MPI refuses root, and more ranks than cores, unless told otherwise. Other MPIs ignore these.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
                  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endfunction()

add_subdirectory(kernels)
add_subdirectory(platforms)
if(NOT KINPLACE_KERNELS_ONLY)
  add_subdirectory(partition)
  if(KINPLACE_MPI)
    add_subdirectory(runtime)
  endif()
  add_subdirectory(bindings)
  if(KINPLACE_PYTHON AND KINPLACE_MPI)
    add_subdirectory(python_mpi)
  endif()
  if(KINPLACE_BUILD_PROGRAMS AND KINPLACE_BUILD_EXAMPLES AND KINPLACE_MPI)
    add_subdirectory(apps)
    add_subdirectory(apps/units)
    add_subdirectory(fuzz)
  endif()
endif()

# All that scripts/gpu-check runs.
if(TARGET cuda_test AND TARGET app_units_test)
  add_custom_target(gpu_check)
  add_dependencies(gpu_check cuda_test fmm gpu-benchmark kernels_test kinplace-run poisson runtime_test)
endif()
