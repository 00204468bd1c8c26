# Settings that every target of the project shares. They apply to this directory and below, so a
# project that embeds Kinplace keeps its own.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's withdrawn C++ bindings")
endif()
if(PROJECT_IS_TOP_LEVEL OR KINPLACE_INSTALL)
  include(GNUInstallDirs)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Exact sums need every operation rounded as written, so the compiler may fuse none.
set(cxx_flags -ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wpedantic -Wshadow)
if(KINPLACE_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND cxx_flags -Wno-subobject-linkage)  # it takes an included source for a header
endif()
if(KINPLACE_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")
