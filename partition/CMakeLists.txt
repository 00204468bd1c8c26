find_package(BoostIostreams REQUIRED)
find_package(EXPAT REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Utf8proc REQUIRED)

add_library(kinplace_partition STATIC)
add_library(kinplace::partition ALIAS kinplace_partition)
target_compile_features(kinplace_partition PUBLIC cxx_std_20)
target_include_directories(kinplace_partition PUBLIC include PRIVATE src)
target_link_libraries(
  kinplace_partition PRIVATE Boost::iostreams EXPAT::EXPAT FastFloat::fast_float fmt::fmt
                             nlohmann_json::nlohmann_json TBB::tbb Utf8proc::Utf8proc)

# The headers under src/, for the runtime and the tests. They are no part of the public API.
add_library(kinplace_partition_internals INTERFACE)
target_include_directories(kinplace_partition_internals INTERFACE src)
target_link_libraries(kinplace_partition_internals INTERFACE kinplace::partition fmt::fmt TBB::tbb)

add_subdirectory(src/model)
add_subdirectory(src/formats)
add_subdirectory(src/formats/machines)
add_subdirectory(src/planner)
add_subdirectory(src/report)
kinplace_compile_by_folder(kinplace_partition)
