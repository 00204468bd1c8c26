cmake_minimum_required(VERSION 3.22)
project(embedding_consumer LANGUAGES CXX)

include(FetchContent)
# The last three options only give it a checkout's layout, so that a compiler cache knows its files.
FetchContent_Declare(
  kinplace
  GIT_REPOSITORY ${KINPLACE_URL}
  GIT_TAG main
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/kinplace
  BINARY_DIR ${PROJECT_SOURCE_DIR}/kinplace/build
  PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)

function(list_settings result)
  foreach(name BUILD_SHARED_LIBS BUILD_TESTING CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD
               CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_MODULE_PATH CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${settings};${options}" PARENT_SCOPE)
endfunction()

list_settings(before)
FetchContent_MakeAvailable(kinplace)
list_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Kinplace changed this project's settings from ${before} to ${after}")
endif()

add_executable(consumer ../runtime/main.cpp)
target_link_libraries(consumer PRIVATE kinplace::runtime)
