target_sources(kinplace_partition PRIVATE decimal.cpp hierarchy.cpp limits.cpp machine.cpp)
