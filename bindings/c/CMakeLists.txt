find_package(fmt REQUIRED)

function(kinplace_add_c_library name)
  add_library(kinplace_${name} STATIC ${ARGN})
  add_library(kinplace::${name} ALIAS kinplace_${name})
  target_include_directories(kinplace_${name} PUBLIC include PRIVATE src)
  target_link_libraries(kinplace_${name} PRIVATE fmt::fmt)
  target_compile_options(kinplace_${name} PRIVATE -O1)  # it only checks and forwards
  kinplace_compile_by_folder(kinplace_${name})
endfunction()

kinplace_add_c_library(c src/planning/arguments.cpp src/planning/hierarchy.cpp
                       src/planning/machine.cpp src/planning/plan.cpp src/planning/status.cpp)
target_link_libraries(kinplace_c PRIVATE kinplace::partition)
# Of the kernels it takes only the error types, which need no linking.
target_include_directories(kinplace_c PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)

if(KINPLACE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  kinplace_add_c_library(
    c_mpi src/mpi/checkpoint.cpp src/mpi/distribution.cpp src/mpi/exact_sum.cpp src/mpi/fields.cpp
    src/mpi/fortran.cpp src/mpi/migration.cpp src/mpi/operations.cpp)
  target_link_libraries(kinplace_c_mpi PUBLIC kinplace::c MPI::MPI_C PRIVATE kinplace::runtime)
endif()
