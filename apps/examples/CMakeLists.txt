add_executable(family-mass family_mass.cpp)
target_link_libraries(family-mass PRIVATE kinplace::runtime)
set_target_properties(family-mass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
