if(NOT KINPLACE_FUZZ)
  # With fuzzer.cpp, so that every build compiles and lints it.
  kinplace_add_test(fuzz_inputs_test SOURCES fuzzer.cpp inputs_test.cpp parsers.cpp
                    LIBRARIES kinplace_runtime_internals)
  target_compile_definitions(fuzz_inputs_test
                             PRIVATE KINPLACE_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
  return()
endif()

# The readers are compiled again with the sanitizers, and with only as much else as they call.
add_executable(kinplace-fuzz fuzzer.cpp parsers.cpp)
string(JOIN "|" readers "/src/(model|formats|workflows)/" "/files/(npy_.*|row_places|table|values_csv)\\."
       "/mpi/" "/checkpoint/format\\." "/linpack/hpl_file\\." "/api/(checks|device|gpu_buffers|overlap)\\.")
foreach(library kinplace_partition kinplace_other_formats kinplace_kernels kinplace_runtime kinplace_jobs)
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  list(FILTER sources INCLUDE REGEX "${readers}")
  list(FILTER sources EXCLUDE REGEX "/formats/exports/|/model/score\\.|/mpi/rank_device\\.")
  add_library(${library}_fuzzed OBJECT ${sources})
  kinplace_compile_by_folder(${library}_fuzzed)
  target_link_libraries(${library}_fuzzed PRIVATE fuzz_settings)
  target_link_libraries(kinplace-fuzz PRIVATE ${library}_fuzzed)
endforeach()

# Imported targets are known only in the folder that found them.
foreach(package BoostIostreams EXPAT FastFloat fmt nlohmann_json Utf8proc)
  find_package(${package} REQUIRED)
endforeach()
find_package(MPI REQUIRED COMPONENTS CXX)
add_library(fuzz_settings INTERFACE)
get_target_property(libraries kinplace_partition LINK_LIBRARIES)
target_link_libraries(fuzz_settings INTERFACE ${libraries} MPI::MPI_CXX)
target_include_directories(
  fuzz_settings INTERFACE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/kernels/src
                          $<TARGET_PROPERTY:kinplace_runtime,INCLUDE_DIRECTORIES>)
target_compile_definitions(fuzz_settings INTERFACE _GLIBCXX_ASSERTIONS
                           $<TARGET_PROPERTY:kinplace_runtime,COMPILE_DEFINITIONS>)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_settings INTERFACE -O1 -gline-tables-only ${sanitizers})
target_link_options(fuzz_settings INTERFACE ${sanitizers})
target_link_libraries(kinplace-fuzz PRIVATE fuzz_settings)
kinplace_compile_by_folder(kinplace-fuzz)
