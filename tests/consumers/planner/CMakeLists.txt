cmake_minimum_required(VERSION 3.22)
project(planner_consumer LANGUAGES CXX)

set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)  # as on a host without it
find_package(kinplace 0.1 REQUIRED COMPONENTS partition kernels OPTIONAL_COMPONENTS runtime)
if(kinplace_runtime_FOUND OR TARGET kinplace::runtime)
  message(FATAL_ERROR "The runtime was found without MPI")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kinplace::partition kinplace::kernels)
