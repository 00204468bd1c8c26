target_sources(kinplace_partition PRIVATE hierarchy.cpp)
