find_package(nlohmann_json REQUIRED)

# In the order in which they run.
set(scripts page/text.js page/nodes.js page/verdict.js page/loads.js page/icicle_tree.js
            page/icicle_view.js page/icicle.js page/traffic.js page/families.js page/main.js)
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
add_custom_command(
  OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${scripts}" -DOUTPUT=${page_source} -P embed_page.cmake
  DEPENDS embed_page.cmake page/page.html page/style.css ${scripts}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
# A generated file has its rule only in the folder that made it, so it needs a target here.
add_library(kinplace_report_page OBJECT ${page_source})
target_include_directories(kinplace_report_page PRIVATE ..)
target_compile_features(kinplace_report_page PRIVATE cxx_std_20)

target_sources(kinplace_partition PRIVATE figures.cpp icicle.cpp outline.cpp split_reasons.cpp
                                          traffic.cpp write_report.cpp
                                          $<TARGET_OBJECTS:kinplace_report_page>)
target_link_libraries(kinplace_partition PRIVATE nlohmann_json::nlohmann_json)
