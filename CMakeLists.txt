cmake_minimum_required(VERSION 3.22)
project(
  kinplace
  VERSION 0.1.0
  DESCRIPTION "Places hierarchies on compute nodes, and reduces over them with MPI"
  LANGUAGES C CXX)

option(KINPLACE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KINPLACE_BUILD_PROGRAMS "Build kinplace and kinplace-run" ${PROJECT_IS_TOP_LEVEL})
option(KINPLACE_BUILD_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KINPLACE_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(KINPLACE_MPI "Build the runtime and kinplace-run, which need MPI" ON)
option(KINPLACE_PYTHON "Build the Python module; pip turns this on" OFF)
option(KINPLACE_WERROR "Treat compiler warnings as errors" OFF)
option(KINPLACE_KERNELS_ONLY "Build only the kernels, their tests and their benchmark" OFF)
option(KINPLACE_UNITY "Compile each folder as one file: faster from cold, slower after an edit" ON)
set(KINPLACE_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set_property(CACHE KINPLACE_CUDA PROPERTY STRINGS AUTO ON OFF)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(CudaSettings)
include(UnityBuild)

find_package(TBB REQUIRED)

add_subdirectory(kernels)
if(NOT KINPLACE_KERNELS_ONLY)
  add_subdirectory(partition)
  if(KINPLACE_MPI)
    add_subdirectory(runtime)
    include(CheckLanguage)
    check_language(Fortran)
  endif()
  add_subdirectory(bindings/c)
  if(KINPLACE_MPI AND CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    add_subdirectory(bindings/fortran)
  endif()
endif()
add_subdirectory(apps)
if(KINPLACE_PYTHON)
  add_subdirectory(bindings/python)
endif()

if(KINPLACE_INSTALL AND NOT KINPLACE_KERNELS_ONLY)
  include(Install)
endif()

if(KINPLACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
