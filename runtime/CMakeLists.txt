find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)

add_library(kinplace_runtime STATIC)
add_library(kinplace::runtime ALIAS kinplace_runtime)
target_include_directories(kinplace_runtime PUBLIC include
                           PRIVATE interface src ../kernels/interface ../partition/interface)
target_include_directories(kinplace_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(kinplace_runtime PUBLIC kinplace::kernels kinplace::partition MPI::MPI_CXX
                      PRIVATE Boost::headers fmt::fmt)

# A folder may include only those before it.
kinplace_add_folders(kinplace_runtime operations src/mpi src/distribution src/operations)
kinplace_add_folders(kinplace_runtime balance src/balance)
kinplace_add_folders(kinplace_runtime checkpoint src/checkpoint)
kinplace_check_includes(kinplace_runtime src)
