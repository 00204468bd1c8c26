cmake_minimum_required(VERSION 3.22)
project(fortran_consumer LANGUAGES Fortran)

find_package(kinplace 0.1 REQUIRED COMPONENTS fortran)

add_executable(consumer main.f90)
target_link_libraries(consumer PRIVATE kinplace::fortran)
