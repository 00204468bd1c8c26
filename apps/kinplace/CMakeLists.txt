add_executable(kinplace commands.cpp convert.cpp launch.cpp main.cpp)
target_link_libraries(kinplace PRIVATE kinplace_app_common)
kinplace_compile_by_folder(kinplace)
