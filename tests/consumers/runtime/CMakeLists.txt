cmake_minimum_required(VERSION 3.22)
project(runtime_consumer LANGUAGES CXX)

find_package(kinplace 0.1 REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kinplace::runtime)
