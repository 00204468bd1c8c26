# Read by cpack: the control fields of the .deb.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The planner kinplace, the MPI program kinplace-run, and shared and static\nlibraries with their headers.")

# CPack's own search would take in the CUDA module, and so make every host install cuBLAS.
# dpkg-shlibdeps wants a source package around it, even an empty one.
file(GLOB binaries ${CPACK_KINPLACE_PROGRAM_DIR}/kinplace ${CPACK_KINPLACE_PROGRAM_DIR}/kinplace-run)
set(scratch ${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/shlibdeps)
file(WRITE ${scratch}/debian/control "")
file(WRITE ${scratch}/debian/shlibs.local "")
set(abi ${CPACK_PACKAGE_VERSION_MAJOR}.${CPACK_PACKAGE_VERSION_MINOR})
foreach(name ${CPACK_KINPLACE_COMPONENTS})
  list(APPEND binaries ${CPACK_KINPLACE_LIBRARY_DIR}/libkinplace_${name}.so.${CPACK_PACKAGE_VERSION})
  file(APPEND ${scratch}/debian/shlibs.local "libkinplace_${name} ${abi} kinplace\n")
endforeach()
execute_process(COMMAND dpkg-shlibdeps -O -xkinplace ${binaries} WORKING_DIRECTORY ${scratch}
                OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE status)
if(NOT output MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (of dpkg-dev) found no dependencies: ${status} ${errors}")
endif()
set(depends "${CMAKE_MATCH_1}")

file(WRITE ${scratch}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scratch}/triggers)

# A program that uses the runtime needs MPI's headers.
if(depends MATCHES libopenmpi)
  list(APPEND depends openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenmpi-dev)
elseif(depends MATCHES libmpich)
  list(APPEND depends mpich)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libmpich-dev)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

# Only a program that links the static libraries needs these.
set(suggests libboost-iostreams-dev libexpat1-dev libfmt-dev libhwy-dev libmetis-dev libopenblas-dev
             libtbb-dev libutf8proc-dev)
list(JOIN suggests ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
