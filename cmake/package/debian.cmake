# Read by cpack: the control fields of the .deb.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The planner kinplace, the MPI program kinplace-run, and static libraries with\ntheir headers.")

# CPack's own search would take in the CUDA module, and so make every host install cuBLAS. The
# programs link all the rest. dpkg-shlibdeps wants a source package around it, even an empty one.
file(GLOB programs ${CPACK_KINPLACE_PROGRAM_DIR}/kinplace ${CPACK_KINPLACE_PROGRAM_DIR}/kinplace-run)
set(scratch ${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/shlibdeps)
file(WRITE ${scratch}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O ${programs} WORKING_DIRECTORY ${scratch}
                OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE status)
if(NOT output MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (of dpkg-dev) found no dependencies: ${status} ${errors}")
endif()
set(depends "${CMAKE_MATCH_1}")

# What a program that links the libraries needs.
set(recommends libboost-iostreams-dev libexpat1-dev libfmt-dev libhwy-dev libmetis-dev
               libopenblas-dev libtbb-dev libutf8proc-dev)
if(depends MATCHES libopenmpi)
  list(APPEND depends openmpi-bin)
  list(APPEND recommends libopenmpi-dev)
elseif(depends MATCHES libmpich)
  list(APPEND depends mpich)
  list(APPEND recommends libmpich-dev)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
