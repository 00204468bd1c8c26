find_package(Boost 1.74 CONFIG REQUIRED)
foreach(package BoostIostreams EXPAT FastFloat fmt METIS nlohmann_json Utf8proc)
  find_package(${package} REQUIRED)
endforeach()
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(kinplace_partition STATIC)
add_library(kinplace::partition ALIAS kinplace_partition)
target_compile_features(kinplace_partition PUBLIC cxx_std_20)
target_include_directories(kinplace_partition PUBLIC include PRIVATE interface src)
target_include_directories(kinplace_partition SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(
  kinplace_partition PRIVATE Boost::headers Boost::iostreams EXPAT::EXPAT FastFloat::fast_float fmt::fmt
                             METIS::METIS nlohmann_json::nlohmann_json TBB::tbb Utf8proc::Utf8proc)
kinplace_add_cold_part(kinplace_partition_cold kinplace_partition)

# A folder may include only those before it.
kinplace_add_folders(kinplace_partition text src/text src/tables)
kinplace_add_folders(kinplace_partition parts src/parts)
kinplace_add_folders(kinplace_partition model src/model src/formats/common)
kinplace_add_folders(kinplace_partition readers src/formats/csv src/formats/metis src/formats/plans)
kinplace_add_folders(kinplace_partition sparse src/formats/sparse src/formats/taxonomies)
kinplace_add_folders(kinplace_partition_cold formats src/formats/graphs src/formats/writers src/formats/machines)
kinplace_add_folders(kinplace_partition_cold formats src/formats/dagman src/formats/workflows src/formats/du src/formats)
kinplace_add_folders(kinplace_partition score src/score)
kinplace_add_folders(kinplace_partition planner src/planner/core src/planner/packing src/planner/trees
                     src/planner/coarsening src/planner/initial)
kinplace_add_folders(kinplace_partition moves src/planner/moves src/planner/flows
                     src/planner/constraints src/planner/refinement)
kinplace_add_folders(kinplace_partition search src/planner/search src/planner)
kinplace_add_folders(kinplace_partition report src/report)
kinplace_check_includes(kinplace_partition src)

# The report's page. Its scripts are listed in the order in which they run.
set(scripts text nodes verdict loads moves icicle_tree icicle_view icicle traffic families main)
list(TRANSFORM scripts REPLACE ".+" page/\\0.js)
file(GLOB page_files src/report/page/*)
add_custom_command(
  OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${scripts}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.cpp -P embed_page.cmake
  DEPENDS src/report/embed_page.cmake ${page_files}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/src/report
  VERBATIM)
target_sources(kinplace_partition_cold PRIVATE page.cpp)
