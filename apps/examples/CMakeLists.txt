set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE kinplace::runtime)

add_executable(fmm fmm.cpp)
target_link_libraries(fmm PRIVATE kinplace::runtime)

add_executable(poisson poisson/main.cpp)
target_link_libraries(poisson PRIVATE kinplace::runtime)

add_subdirectory(heat)
