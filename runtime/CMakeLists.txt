find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)

# The core is all that kinplace-run needs, so a build of the programs alone stops there.
add_library(kinplace_runtime_core OBJECT)
add_library(kinplace_runtime STATIC $<TARGET_OBJECTS:kinplace_runtime_core>)
add_library(kinplace::runtime ALIAS kinplace_runtime)
foreach(target kinplace_runtime_core kinplace_runtime)
  target_include_directories(${target} PUBLIC include
                             PRIVATE interface src ../kernels/interface ../partition/interface)
  target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_link_libraries(${target} PUBLIC kinplace::kernels kinplace::partition MPI::MPI_CXX
                        PRIVATE Boost::headers fmt::fmt)
endforeach()

# A folder may include only those before it.
kinplace_add_folders(kinplace_runtime_core files src/mpi src/files)
kinplace_add_folders(kinplace_runtime_core core src/distribution src/operations)
kinplace_add_folders(kinplace_runtime_core sweeps src/sweeps)
kinplace_add_folders(kinplace_runtime_core planning src/planning)
kinplace_add_folders(kinplace_runtime_core rollup src/rollup)
kinplace_add_folders(kinplace_runtime balance src/balance)
kinplace_add_folders(kinplace_runtime transfers src/transfers)
kinplace_add_folders(kinplace_runtime assembly src/assembly)
kinplace_add_folders(kinplace_runtime checkpoint src/checkpoint)
kinplace_check_includes(kinplace_runtime_core src)
