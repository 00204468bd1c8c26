# cmake -DROOT=DIR -DFOLDERS=LIST -P CheckIncludes.cmake
#
# Fails if a file includes a header under ROOT from a folder that does not come before its own in
# FOLDERS, or if an include climbs out with "..". A library's headers under include/ and interface/
# may include none under ROOT. Those of other libraries are not on the compiler's path at all.
cmake_minimum_required(VERSION 3.22)

function(check_includes file allowed)
  file(STRINGS ${file} lines REGEX "^# *include [\"<]")
  foreach(line ${lines})
    string(REGEX REPLACE "^[^\"<]*.([^\">]*).*" "\\1" header "${line}")
    cmake_path(SET path NORMALIZE ${ROOT}/${header})
    cmake_path(GET path PARENT_PATH folder)
    if(header MATCHES "\\.\\./" OR (header MATCHES "\\." AND EXISTS ${CMAKE_SOURCE_DIR}/${path}
                                    AND NOT folder IN_LIST allowed))
      message(SEND_ERROR "${file} must not include ${header}; see docs/architecture.md")
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE shared_headers include/*.hpp interface/*.hpp)
foreach(file ${shared_headers})
  check_includes(${file} "")
endforeach()

set(earlier "")
foreach(folder ${FOLDERS})
  list(APPEND earlier ${folder})
  set(allowed ${earlier})
  # The folders of the commands in apps/ stand side by side: each sees only common/ and itself.
  if(ROOT STREQUAL ".")
    string(REGEX MATCH "^[^/]*" command ${folder})
    list(FILTER allowed INCLUDE REGEX "^(common|${command})(/|$)")
  endif()
  file(GLOB files ${folder}/*.*pp ${folder}/*.cu ${folder}/*.cuh)
  foreach(file ${files})
    check_includes(${file} "${allowed}")
  endforeach()
endforeach()
