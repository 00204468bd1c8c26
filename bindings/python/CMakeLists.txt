# The extension modules kinplace._core and, with MPI, kinplace._mpi. pip builds them as pyproject.toml
# says. Any other build puts a package that can be imported in its folder python/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/kinplace)
add_custom_target(kinplace_python)

function(kinplace_add_python_module name folder)
  nanobind_add_module(${name} NB_SUPPRESS_WARNINGS ${folder}/module.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  kinplace_add_folders(${name} all ${folder})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  add_dependencies(kinplace_python ${name})
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION kinplace)
  endif()
endfunction()

kinplace_add_python_module(_core src kinplace::kernels kinplace::partition)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/partition/interface)
target_compile_definitions(_core PRIVATE KINPLACE_VERSION="${PROJECT_VERSION}")
if(KINPLACE_MPI)
  kinplace_add_python_module(_mpi src/mpi kinplace::runtime)
endif()

if(SKBUILD AND TARGET kinplace)
  add_dependencies(kinplace_python kinplace)
  install(TARGETS kinplace RUNTIME DESTINATION kinplace_command)
endif()

# nanobind's own sources, which are not written for our warnings or our linter.
target_compile_options(nanobind-static PRIVATE -w -Os)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ${KINPLACE_UNITY} UNITY_BUILD_BATCH_SIZE 0
                                                 EXPORT_COMPILE_COMMANDS OFF)

if(NOT SKBUILD)
  file(GLOB sources CONFIGURE_DEPENDS kinplace/*.py kinplace/_foreign kinplace/mpi)
  file(MAKE_DIRECTORY ${package})
  foreach(source ${sources})
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
