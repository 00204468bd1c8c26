if(NOT KINPLACE_FUZZ)
  # The test includes fuzzer.cpp, so that every build compiles and lints it.
  kinplace_add_test(fuzz_inputs_test FOLDER . LIBRARIES kinplace_app_mpi runtime_under_test)
  target_compile_definitions(fuzz_inputs_test
                             PRIVATE KINPLACE_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
  return()
endif()

add_executable(kinplace-fuzz fuzzer.cpp parsers.cpp)
target_include_directories(kinplace-fuzz PRIVATE .. ../../partition/src ../../runtime/src)
target_link_libraries(kinplace-fuzz PRIVATE kinplace_app_mpi kinplace::runtime)
target_link_options(kinplace-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
foreach(target kinplace-fuzz kinplace_partition kinplace_partition_cold kinplace_runtime
               kinplace_runtime_core kinplace_app_common kinplace_app_mpi kinplace_app_mpi_cold)
  target_compile_options(${target} PRIVATE -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                         -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
endforeach()
