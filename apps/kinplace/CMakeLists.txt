add_executable(kinplace EXCLUDE_FROM_ALL commands.cpp main.cpp)
target_link_libraries(kinplace PRIVATE kinplace_app_common)
