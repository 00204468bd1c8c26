# Built on request only: cmake --build build --target assembly-benchmark
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(NOT PETSC_FOUND)
  return()
endif()

add_executable(assembly-benchmark EXCLUDE_FROM_ALL ../runtime/timing.cpp)
target_include_directories(assembly-benchmark PRIVATE ../..)
target_link_libraries(assembly-benchmark PRIVATE kinplace::runtime PkgConfig::PETSC)
set_target_properties(
  assembly-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks
                                EXPORT_COMPILE_COMMANDS OFF)
kinplace_add_folders(assembly-benchmark all .)
