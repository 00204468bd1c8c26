find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# What the programs share. Its headers are included as "common/NAME.hpp".
add_library(kinplace_app_common STATIC console.cpp failure.cpp flags.cpp input.cpp outputs.cpp
                                       phases.cpp signals.cpp summary.cpp)
target_include_directories(kinplace_app_common PUBLIC ..)
# Nothing in a program's own code is hot, and CLI11 compiles in half the time like this.
target_compile_options(kinplace_app_common PUBLIC $<$<CONFIG:Release>:-O1>)
target_link_libraries(kinplace_app_common PUBLIC kinplace::partition CLI11::CLI11 fmt::fmt
                                                 nlohmann_json::nlohmann_json Threads::Threads)
kinplace_compile_by_folder(kinplace_app_common)

# What --version says of the build.
find_package(hwy REQUIRED)
find_package(METIS REQUIRED MODULE)
find_package(OpenBLAS REQUIRED MODULE)
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}")
if(KINPLACE_SANITIZE)
  string(APPEND compiler ", with the ${KINPLACE_SANITIZE} sanitizer")
endif()
set(cuda "not built")
if(KINPLACE_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  set(cuda "${CUDAToolkit_VERSION}, for ${architectures}")
endif()
configure_file(version.cpp.in version.cpp @ONLY)
target_sources(kinplace_app_common PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
