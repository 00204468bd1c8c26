find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# kinplace_add_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program, one CTest entry a test.
function(kinplace_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE -O1)  # builds in half the time of -O3
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  kinplace_compile_by_folder(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(kernels)
if(NOT KINPLACE_KERNELS_ONLY)
  add_subdirectory(partition)
  if(KINPLACE_MPI)
    add_subdirectory(runtime)
  endif()
  if(KINPLACE_BUILD_PROGRAMS AND KINPLACE_BUILD_EXAMPLES AND KINPLACE_MPI)
    add_subdirectory(apps)
  endif()
endif()
