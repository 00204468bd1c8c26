kinplace_add_test(
  planner_test
  SOURCES guarantees_test.cpp optimum_test.cpp phases_test.cpp samples.cpp shapes_test.cpp
  LIBRARIES kinplace_partition_internals)
