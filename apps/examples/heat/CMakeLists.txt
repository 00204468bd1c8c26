find_package(PNG QUIET)
if(NOT PNG_FOUND)
  message(STATUS "The heat example is left out: it needs libpng (Debian: libpng-dev)")
  return()
endif()
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_executable(heat diffusion.cpp levels.cpp main.cpp mesh.cpp options.cpp output.cpp picture.cpp
                    regrid.cpp ../../common/signals.cpp)
target_include_directories(heat PRIVATE ../..)
target_link_libraries(heat PRIVATE kinplace::runtime PNG::PNG Threads::Threads ZLIB::ZLIB)
kinplace_compile_by_folder(heat)
