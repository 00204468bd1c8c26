# Links each shared library from the whole of its static one, so that no source is compiled twice. A
# version script, which package/list_exports.cmake writes, hides the internal names.

set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(version_scripts ${PROJECT_BINARY_DIR}/package/exports)

# Adds the target kinplace_NAME_shared.
#   BELOW: the components that it may call. USES: those of them that its users call too.
#   MPI: the language in which its users call MPI.
function(kinplace_add_shared_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MPI" "BELOW;USES")
  set(target kinplace_${name}_shared)
  set(script ${version_scripts}/${name}.map)
  add_library(${target} SHARED ${script})
  # The run path $ORIGIN finds the other libraries, and the CUDA module.
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME kinplace_${name}
               VERSION ${PROJECT_VERSION}
               SOVERSION ${abi_version}
               LINKER_LANGUAGE CXX
               LINK_DEPENDS ${script}
               INSTALL_RPATH_USE_LINK_PATH ON)
  get_property(features TARGET kinplace_${name} PROPERTY INTERFACE_COMPILE_FEATURES)
  set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES ${features})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script},--no-undefined,--as-needed
                                        LINKER:-Bsymbolic-functions)
  target_link_libraries(${target} PRIVATE -Wl,--whole-archive kinplace_${name} -Wl,--no-whole-archive)

  # These precede the static libraries that the archive brings along, so the linker takes nothing
  # from those. Linked as targets, they would make every consumer look for all of them.
  foreach(below ${arg_BELOW})
    target_link_libraries(${target} PRIVATE $<TARGET_FILE:kinplace_${below}_shared>)
    add_dependencies(${target} kinplace_${below}_shared)
  endforeach()
  foreach(used ${arg_USES})
    target_link_libraries(${target} INTERFACE kinplace_${used}_shared)
  endforeach()
  if(arg_MPI)
    target_link_libraries(${target} INTERFACE $<INSTALL_INTERFACE:MPI::MPI_${arg_MPI}>)
  endif()
endfunction()

# Adds the rule that writes the version scripts of these components.
function(kinplace_list_exports)
  file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/bindings/c/include/*.h
       ${PROJECT_SOURCE_DIR}/kernels/include/*.hpp ${PROJECT_SOURCE_DIR}/partition/include/*.hpp
       ${PROJECT_SOURCE_DIR}/runtime/include/*.hpp)
  list(TRANSFORM ARGN REPLACE ".+" ${version_scripts}/\\0.map OUTPUT_VARIABLE scripts)
  list(TRANSFORM ARGN PREPEND kinplace_ OUTPUT_VARIABLE statics)
  list(TRANSFORM statics REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  set(lister ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package/list_exports.cmake)
  add_custom_command(
    OUTPUT ${scripts}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DNAMES=${ARGN}" "-DARCHIVES=${archives}" "-DHEADERS=${headers}"
            -DPUBLIC=KINPLACE_${abi_version} -DPRIVATE=KINPLACE_PRIVATE_${PROJECT_VERSION}
            -DOUTPUT=${version_scripts} -P ${lister}
    DEPENDS ${statics} ${lister}
    COMMENT "Listing what the shared libraries export"
    VERBATIM)
  # With Makefiles, libraries that are built at once would each run the rule.
  add_custom_target(kinplace_exports DEPENDS ${scripts})
  foreach(static ${statics})
    add_dependencies(${static}_shared kinplace_exports)
  endforeach()
endfunction()
