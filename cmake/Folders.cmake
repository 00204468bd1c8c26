# Sources are added by folder. The order in which a top-level folder's own folders are added is
# their order of dependency, and the build fails on an include that goes against it.

set(KINPLACE_INCLUDE_CHECK ${CMAKE_CURRENT_LIST_DIR}/CheckIncludes.cmake)

# kinplace_add_folders(TARGET GROUP FOLDER...) compiles the sources in the folders into the target.
# Most of a source's time goes to the headers, so a group is compiled as one file, and names in
# unnamed namespaces must differ within it.
function(kinplace_add_folders target group)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(
    ${target} PROPERTIES UNITY_BUILD ${KINPLACE_UNITY} UNITY_BUILD_MODE GROUP
                         UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  set_property(DIRECTORY APPEND PROPERTY KINPLACE_FOLDERS ${ARGN})
endfunction()

# kinplace_add_cold_part(NAME LIBRARY) makes an object library that becomes a part of LIBRARY, with
# its settings. It is for code that spends its time elsewhere, and compiles in half the time at -O1.
function(kinplace_add_cold_part name library)
  add_library(${name} OBJECT)
  get_target_property(links ${library} LINK_LIBRARIES)
  target_link_libraries(${name} PRIVATE ${links})
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# kinplace_check_includes(TARGET ROOT) makes the target wait for the check of all folders that this
# directory has added. Includes are spelled from ROOT.
function(kinplace_check_includes target root)
  get_property(folders DIRECTORY PROPERTY KINPLACE_FOLDERS)
  list(TRANSFORM folders APPEND /*.*pp OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFOLDERS=${folders}" -P ${KINPLACE_INCLUDE_CHECK}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${KINPLACE_INCLUDE_CHECK}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking the includes of ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE ${stamp})
endfunction()
