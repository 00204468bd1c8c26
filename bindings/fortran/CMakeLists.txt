find_package(MPI COMPONENTS Fortran)
if(NOT MPI_Fortran_FOUND OR NOT MPI_Fortran_HAVE_F08_MODULE)
  message(STATUS "MPI has no mpi_f08 for this compiler, so the Fortran module is left out")
  return()
endif()

add_library(
  kinplace_fortran STATIC
  src/arrays.f90
  src/assemblies.f90
  src/checkpoints.f90
  src/distributions.f90
  src/errors.f90
  src/fields.f90
  src/hierarchies.f90
  src/interop.f90
  src/kinplace.f90
  src/matrices.f90
  src/migrations.f90
  src/operations.f90
  src/plans.f90
  src/sums.f90
  src/sweeps.f90
  src/transfers.f90)
add_library(kinplace::fortran ALIAS kinplace_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(kinplace_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(kinplace_fortran PUBLIC ${modules})
target_link_libraries(kinplace_fortran PUBLIC MPI::MPI_Fortran PRIVATE kinplace::c_mpi)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  target_compile_options(kinplace_fortran PRIVATE -O1 -std=f2008 -Wall -Wextra
                                                  $<$<BOOL:${KINPLACE_WERROR}>:-Werror>)
endif()
