find_package(METIS REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

target_sources(kinplace_partition PRIVATE bounds.cpp)
target_link_libraries(kinplace_partition PRIVATE METIS::METIS Boost::headers)
