find_package(METIS REQUIRED)

add_library(kinplace_metis_calls STATIC)
target_include_directories(kinplace_metis_calls PUBLIC src)
target_include_directories(kinplace_metis_calls SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
target_link_libraries(kinplace_metis_calls PRIVATE kinplace::partition ${CMAKE_DL_LIBS})
target_compile_options(kinplace_metis_calls PRIVATE $<$<CONFIG:Release>:-O2>)
file(REAL_PATH ${METIS_LIBRARY} metis_file)
target_compile_definitions(kinplace_metis_calls PRIVATE KINPLACE_METIS_FILE="${metis_file}")
kinplace_add_folders(kinplace_metis_calls metis src)

# The libraries must not bring a METIS into a program that has another, so they do not link one.
# oneTBB's threads outlive a call, so they are never unloaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
function(kinplace_add_metis_library name width)
  add_library(${name} SHARED entry_points.cpp)
  target_compile_definitions(${name} PRIVATE KINPLACE_METIS_WIDTH=${width})
  target_link_libraries(${name} PRIVATE kinplace_metis_calls)
  target_link_options(${name} PRIVATE
                      LINKER:--version-script=${exports},--as-needed,--gc-sections,-Bsymbolic,-z,nodelete)
  set_target_properties(${name} PROPERTIES SOVERSION 5 LINK_DEPENDS ${exports})
  if(KINPLACE_INSTALL)
    install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endfunction()

kinplace_add_metis_library(kinplace_metis bits32)
kinplace_add_metis_library(kinplace_metis64 bits64)
