# METIS 5.2's own build makes an archive that needs GKlib's. No distribution ships that pair, so two
# archives of one function each stand in for it. Configuring fails unless METIS::METIS links.
cmake_minimum_required(VERSION 3.22)
project(gklib LANGUAGES C CXX)

set(METIS_ROOT ${PROJECT_BINARY_DIR}/root)
file(WRITE ${METIS_ROOT}/include/metis.h "#define METIS_VER_MAJOR 5\n#define METIS_VER_MINOR 2\n"
                                         "extern \"C\" int METIS_PartGraphRecursive();\n")

function(make_archive name code)
  file(WRITE ${METIS_ROOT}/lib/${name}.c "${code}\n")
  set(options WORKING_DIRECTORY ${METIS_ROOT}/lib COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -fPIC -c ${name}.c ${options})
  execute_process(COMMAND ${CMAKE_AR} rcs lib${name}.a ${name}.o ${options})
endfunction()

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/../../../cmake)
make_archive(metis "int gk_log2(int); int METIS_PartGraphRecursive(void) { return gk_log2(1); }")
find_package(METIS QUIET)
if(METIS_FOUND AND NOT METIS_GKLIB_LIBRARY)
  message(FATAL_ERROR "METIS was accepted without the GKlib that it needs.")
endif()

make_archive(GKlib "int gk_log2(int value) { return value - 1; }")
# CMake lists a folder again only if its time, in whole seconds, has changed.
execute_process(COMMAND touch -d 2000-01-01 ${METIS_ROOT}/lib COMMAND_ERROR_IS_FATAL ANY)
find_package(METIS REQUIRED)
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES METIS::METIS)
check_cxx_symbol_exists(METIS_PartGraphRecursive metis.h links)
if(NOT links)
  message(FATAL_ERROR "METIS::METIS does not link its GKlib.")
endif()
