cmake_minimum_required(VERSION 3.22)
project(static_consumer LANGUAGES C)

find_package(kinplace 0.1 REQUIRED COMPONENTS c_mpi_static)

add_executable(consumer ../c/main.c)
target_link_libraries(consumer PRIVATE kinplace::c_mpi_static)
