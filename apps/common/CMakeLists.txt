find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# What the programs share. Its headers are included as "common/NAME.hpp".
add_library(kinplace_app_common STATIC console.cpp failure.cpp flags.cpp input.cpp outputs.cpp
                                       phases.cpp signals.cpp summary.cpp)
target_include_directories(kinplace_app_common PUBLIC ..)
target_compile_definitions(kinplace_app_common PUBLIC KINPLACE_VERSION="${PROJECT_VERSION}")
# Nothing in a program's own code is hot, and CLI11 compiles in half the time like this.
target_compile_options(kinplace_app_common PUBLIC $<$<CONFIG:Release>:-O1>)
target_link_libraries(kinplace_app_common PUBLIC kinplace::partition CLI11::CLI11 fmt::fmt
                                                 nlohmann_json::nlohmann_json Threads::Threads)
kinplace_compile_by_folder(kinplace_app_common)
