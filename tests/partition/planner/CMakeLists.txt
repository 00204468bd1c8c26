kinplace_add_test(
  planner_test
  SOURCES cluster_samples.cpp constraints_test.cpp guarantees_test.cpp machines_test.cpp
          optimum_test.cpp phases_test.cpp replan_test.cpp samples.cpp shapes_test.cpp
  LIBRARIES kinplace_partition_internals)
