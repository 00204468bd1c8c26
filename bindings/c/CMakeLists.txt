find_package(fmt REQUIRED)

function(kinplace_add_c_library name folder)
  add_library(kinplace_${name} STATIC)
  add_library(kinplace::${name} ALIAS kinplace_${name})
  target_include_directories(kinplace_${name} PUBLIC include PRIVATE src)
  target_link_libraries(kinplace_${name} PRIVATE fmt::fmt)
  target_compile_options(kinplace_${name} PRIVATE -O1)  # it only checks and forwards
  kinplace_add_folders(kinplace_${name} ${name} src/${folder})
endfunction()

kinplace_add_c_library(c planning)
target_link_libraries(kinplace_c PRIVATE kinplace::partition)
# Of the kernels it takes only the error types, which need no linking.
target_include_directories(kinplace_c PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)

if(KINPLACE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  kinplace_add_c_library(c_mpi mpi)
  target_link_libraries(kinplace_c_mpi PUBLIC kinplace::c MPI::MPI_C PRIVATE kinplace::runtime)
endif()
