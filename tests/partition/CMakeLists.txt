kinplace_add_test(
  model_test
  SOURCES model/builder_test.cpp model/names_test.cpp model/score_test.cpp model/weights_test.cpp
  LIBRARIES kinplace_partition_internals)
kinplace_add_test(
  formats_test
  SOURCES formats/constraints_csv_test.cpp
          formats/csv_dialect_test.cpp
          formats/encodings_test.cpp
          formats/hierarchy_csv_test.cpp
          formats/machine_files_test.cpp
          formats/metis_files_test.cpp
          formats/plan_files_test.cpp
          formats/write_hierarchy_test.cpp
  LIBRARIES kinplace_partition_internals)

add_subdirectory(planner)
