# Finds METIS 5, which ships no CMake package, and defines the target METIS::METIS and the list of
# files METIS_LIBRARIES. Set METIS_ROOT for a copy outside the usual prefixes, and METIS_GKLIB_LIBRARY
# if its GKlib is in yet another.

find_path(METIS_INCLUDE_DIR metis.h PATH_SUFFIXES metis)
find_library(METIS_LIBRARY metis)
mark_as_advanced(METIS_INCLUDE_DIR METIS_LIBRARY METIS_GKLIB_LIBRARY)

if(METIS_INCLUDE_DIR)
  file(STRINGS ${METIS_INCLUDE_DIR}/metis.h METIS_VERSION REGEX "define METIS_VER_")
  string(REGEX MATCHALL "[0-9]+" METIS_VERSION "${METIS_VERSION}")
  list(JOIN METIS_VERSION . METIS_VERSION)
endif()

# Since 5.2, METIS's own build leaves GKlib for the caller to link. Some packagers still include it,
# so only a trial tells whether a missing GKlib matters.
set(METIS_LIBRARIES ${METIS_LIBRARY})
set(_metis_required METIS_LIBRARY METIS_INCLUDE_DIR)
if(METIS_LIBRARY AND METIS_INCLUDE_DIR AND METIS_VERSION VERSION_GREATER_EQUAL 5.2)
  get_filename_component(_metis_folder ${METIS_LIBRARY} DIRECTORY)
  find_library(METIS_GKLIB_LIBRARY GKlib HINTS ${_metis_folder})
  if(METIS_GKLIB_LIBRARY)
    list(APPEND METIS_LIBRARIES ${METIS_GKLIB_LIBRARY})
  else()
    include(CheckCXXSymbolExists)
    include(CMakePushCheckState)
    cmake_push_check_state(RESET)
    set(CMAKE_REQUIRED_INCLUDES ${METIS_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${METIS_LIBRARY})
    set(CMAKE_REQUIRED_QUIET ON)
    check_cxx_symbol_exists(METIS_PartGraphRecursive metis.h METIS_LINKS_WITHOUT_GKLIB)
    cmake_pop_check_state()
    if(NOT METIS_LINKS_WITHOUT_GKLIB)
      unset(METIS_LINKS_WITHOUT_GKLIB CACHE)
      list(APPEND _metis_required METIS_GKLIB_LIBRARY)
    endif()
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(METIS REQUIRED_VARS ${_metis_required} VERSION_VAR METIS_VERSION)

if(METIS_FOUND AND NOT TARGET METIS::METIS)
  add_library(METIS::METIS UNKNOWN IMPORTED GLOBAL)
  set_target_properties(METIS::METIS PROPERTIES IMPORTED_LOCATION "${METIS_LIBRARY}"
                                                INTERFACE_INCLUDE_DIRECTORIES "${METIS_INCLUDE_DIR}")
  if(METIS_GKLIB_LIBRARY)
    set_property(TARGET METIS::METIS PROPERTY INTERFACE_LINK_LIBRARIES ${METIS_GKLIB_LIBRARY})
  endif()
endif()
