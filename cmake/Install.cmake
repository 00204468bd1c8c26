# What `cmake --install` installs. No installed file names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(SharedLibraries)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(generated ${PROJECT_BINARY_DIR}/package)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kinplace)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A consumer of a static library links what that links, except these, which are only headers.
set(only_headers "Boost::headers|FastFloat::fast_float|nlohmann_json::[a-z_]+")

function(kinplace_write_pkgconfig name description requires libs include_dir)
  cmake_path(ABSOLUTE_PATH include_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH to_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${include_dir})
  list(JOIN requires " " requires)
  list(JOIN libs " " libs)
  configure_file(${templates}/library.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${pkgconfig_dir})
endfunction()

# Installs the target as the component NAME of find_package(kinplace), and as kinplace-NAME for
# pkg-config. It reads `description`, `arg_INCLUDE_DIR` and `arg_MPI` of its caller.
function(kinplace_install_component name target)
  cmake_parse_arguments(PARSE_ARGV 2 needs "" "" "COMPONENTS;PACKAGES;MODULES;FLAGS")
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT kinplace-${name} INCLUDES DESTINATION ${arg_INCLUDE_DIR})
  install(EXPORT kinplace-${name} NAMESPACE kinplace:: DESTINATION ${config_dir})
  string(CONCAT rows "  set(${name}_uses \"${needs_COMPONENTS}\")\n"
                     "  set(${name}_packages \"${needs_PACKAGES}\")\n"
                     "  set(${name}_mpi \"${arg_MPI}\")\n")
  set_property(GLOBAL APPEND_STRING PROPERTY KINPLACE_COMPONENT_TABLE "${rows}")

  list(TRANSFORM needs_COMPONENTS PREPEND kinplace-)
  kinplace_write_pkgconfig(kinplace-${name} "${description}" "${needs_COMPONENTS};${needs_MODULES}"
                           "${needs_FLAGS}" ${arg_INCLUDE_DIR})
endfunction()

# Installs kinplace_NAME, if it is built, as the components NAME, which is shared, and NAME_static.
#   USES: the components that its users call too. WRAPS: those that only it calls.
#   MPI: the language in which it uses MPI.
#   PACKAGES: what the static one links, for find_package. MODULES and FLAGS: the same for pkg-config.
function(kinplace_install_library name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "INCLUDE_DIR;MPI" "USES;WRAPS;PACKAGES;MODULES;FLAGS")
  set(target kinplace_${name})
  if(NOT TARGET ${target})
    return()
  endif()
  if(NOT arg_INCLUDE_DIR)
    set(arg_INCLUDE_DIR ${CMAKE_INSTALL_INCLUDEDIR})
  endif()

  get_property(headers TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX REPLACE "\\$<LINK_ONLY:(${only_headers})>" "$<BUILD_INTERFACE:\\0>" links "${links}")
  set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${links}"
                                             INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${headers}>")
  if(headers)
    install(DIRECTORY ${headers}/ DESTINATION ${arg_INCLUDE_DIR})
  endif()
  set(statics ${arg_USES} ${arg_WRAPS})
  list(TRANSFORM statics APPEND _static)
  kinplace_install_component(${name}_static ${target} COMPONENTS ${statics} PACKAGES ${arg_PACKAGES}
                             MODULES ${arg_MODULES} FLAGS -l:lib${target}.a ${arg_FLAGS})

  kinplace_add_shared_library(${name} BELOW ${components} USES ${arg_USES} MPI ${arg_MPI})
  kinplace_install_component(${name} ${target}_shared COMPONENTS ${arg_USES} FLAGS -l${target} ${run_path})
  set(components ${components} ${name} PARENT_SCOPE)
endfunction()

set(components "")
set(run_path "-Wl,-rpath,\${libdir}")
set(module_flags "")
if(TARGET kinplace_cuda)
  install(TARGETS kinplace_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  # A program with the static kernels finds the module on its own run path.
  set_property(TARGET kinplace_kernels APPEND PROPERTY INTERFACE_LINK_DIRECTORIES
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
  set(module_flags ${run_path})
endif()
cmake_path(GET METIS_LIBRARY PARENT_PATH metis_dir)  # METIS has no pkg-config file
set(metis_flags -L${metis_dir} -lmetis)
if(METIS_GKLIB_LIBRARY)
  cmake_path(GET METIS_GKLIB_LIBRARY PARENT_PATH gklib_dir)
  list(APPEND metis_flags -L${gklib_dir} -lGKlib)
endif()

kinplace_install_library(
  partition "Hierarchies, files, plans and scores"
  PACKAGES BoostIostreams EXPAT fmt METIS TBB Utf8proc
  MODULES expat fmt libutf8proc tbb
  FLAGS ${metis_flags} -lboost_iostreams -lstdc++ -lm)
kinplace_install_library(
  kernels "Exact reductions and GEMM"
  PACKAGES hwy OpenBLAS TBB
  MODULES libhwy openblas tbb
  FLAGS ${module_flags} -ldl -lstdc++ -lm)
kinplace_install_library(
  runtime "Distribution and exchange; build with MPI's compiler wrapper"
  USES partition kernels
  MPI CXX)
kinplace_install_library(c "Planning from C" WRAPS partition)
kinplace_install_library(
  c_mpi "The runtime from C; build with MPI's compiler wrapper"
  USES c
  WRAPS runtime
  MPI C)

list(TRANSFORM components PREPEND kinplace- OUTPUT_VARIABLE modules)
kinplace_write_pkgconfig(kinplace "${PROJECT_DESCRIPTION}" "${modules}" "" ${CMAKE_INSTALL_INCLUDEDIR})

# Not beside the headers, because gfortran looks for no module in /usr/include.
kinplace_install_library(
  fortran "The Fortran module; build with MPI's compiler wrapper"
  USES c_mpi
  MPI Fortran
  INCLUDE_DIR ${CMAKE_INSTALL_INCLUDEDIR}/kinplace/fortran)

kinplace_list_exports(${components})
get_property(component_table GLOBAL PROPERTY KINPLACE_COMPONENT_TABLE)
configure_file(${templates}/kinplace-config.cmake.in ${generated}/kinplace-config.cmake @ONLY)
write_basic_package_version_file(${generated}/kinplace-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/kinplace-config.cmake ${generated}/kinplace-config-version.cmake
              cmake/FindBoostIostreams.cmake cmake/FindMETIS.cmake cmake/FindOpenBLAS.cmake cmake/FindUtf8proc.cmake
        DESTINATION ${config_dir})

foreach(program kinplace kinplace-run)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY data docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(PROJECT_IS_TOP_LEVEL AND KINPLACE_BUILD_PROGRAMS)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Kinplace developers")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PROJECT_CONFIG_FILE ${templates}/debian.cmake)
  set(CPACK_KINPLACE_PROGRAM_DIR ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  set(CPACK_KINPLACE_LIBRARY_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  set(CPACK_KINPLACE_COMPONENTS ${components})
  include(CPack)
endif()
