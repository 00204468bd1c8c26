# The programs kinplace and kinplace-run. A command's folder may include only common/ and its own
# earlier folders, and of the libraries only the headers under include/ and interface/.
find_package(Boost 1.74 CONFIG REQUIRED)
foreach(package CLI11 fmt hwy nlohmann_json Threads)
  find_package(${package} REQUIRED)
endforeach()
find_package(METIS REQUIRED MODULE)
find_package(OpenBLAS REQUIRED MODULE)

# What --version says of the build.
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}")
if(KINPLACE_SANITIZE)
  string(APPEND compiler ", with the ${KINPLACE_SANITIZE} sanitizer")
endif()
set(cuda "not built")
if(KINPLACE_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  set(cuda "${CUDAToolkit_VERSION}, for ${architectures}")
endif()
configure_file(common/version.cpp.in version.cpp @ONLY)

# Most of the programs' own code is not hot, and compiles in half the time at -O1.
set(cold $<$<CONFIG:Release>:-O1>)
add_library(kinplace_app_common STATIC ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
target_compile_options(kinplace_app_common PRIVATE ${cold})
target_include_directories(kinplace_app_common PUBLIC . ../partition/interface)
target_link_libraries(kinplace_app_common PUBLIC kinplace::partition Boost::headers CLI11::CLI11 fmt::fmt
                                                 nlohmann_json::nlohmann_json Threads::Threads)
kinplace_add_folders(kinplace_app_common common common common/submit common/jobs)

add_executable(kinplace kinplace.cpp)
target_compile_options(kinplace PRIVATE ${cold})
target_link_libraries(kinplace PRIVATE kinplace_app_common)
kinplace_add_folders(kinplace commands plan export)
set_source_files_properties(kinplace.cpp PROPERTIES UNITY_GROUP commands)

if(KINPLACE_MPI)
  find_package(Hwloc REQUIRED)
  # These commands are in a library so that tests can call their parts.
  add_library(kinplace_app_mpi STATIC)
  target_include_directories(kinplace_app_mpi PUBLIC ../kernels/interface ../runtime/interface)
  target_link_libraries(kinplace_app_mpi PUBLIC kinplace_app_common kinplace_runtime_core Hwloc::Hwloc)
  kinplace_add_cold_part(kinplace_app_mpi_cold kinplace_app_mpi)
  kinplace_add_folders(kinplace_app_mpi_cold mpi common/mpi)
  kinplace_add_folders(kinplace_app_mpi numeric common/hardware reduce linpack)
  kinplace_add_folders(kinplace_app_mpi_cold mpi plan/mpi probe)
  kinplace_add_folders(kinplace_app_mpi_cold jobs jobs/policy jobs/workflows jobs/processes jobs)

  add_executable(kinplace-run kinplace_run.cpp)
  target_compile_options(kinplace-run PRIVATE ${cold})
  target_link_libraries(kinplace-run PRIVATE kinplace_app_mpi)
endif()

kinplace_check_includes(kinplace_app_common .)
