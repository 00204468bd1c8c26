target_sources(
  kinplace_partition
  PRIVATE column_names.cpp
          csv/constraint_rows.cpp
          csv/constraints_csv.cpp
          csv/csv_header.cpp
          csv/csv_reader.cpp
          csv/csv_rows.cpp
          csv/decimal_mark.cpp
          csv/doubtful_rows.cpp
          csv/entity_rows.cpp
          csv/hierarchy_csv.cpp
          csv/hierarchy_rows.cpp
          csv/matrix_csv.cpp
          csv/parent_cells.cpp
          csv/record_splitter.cpp
          fields.cpp
          labels.cpp
          metis_files.cpp
          plan_reader.cpp
          plan_writer.cpp
          read_hierarchy.cpp
          text/input_file.cpp
          text/output_file.cpp
          text/text_window.cpp
          text/word_reader.cpp)

# The hierarchy formats beside CSV, and the writers.
add_library(
  kinplace_other_formats OBJECT
  exports/batch_parts.cpp
  exports/dag_copy.cpp
  exports/dag_of_commands.cpp
  exports/dag_ties.cpp
  exports/export_plan.cpp
  exports/input_jobs.cpp
  exports/pbs_script.cpp
  exports/quoting.cpp
  exports/rankfile.cpp
  exports/slurm_script.cpp
  exports/tied_dag.cpp
  exports/wall_time.cpp
  graphs/dot_lexer.cpp
  graphs/dot_reader.cpp
  graphs/graph_draft.cpp
  graphs/graphml_reader.cpp
  graphs/xml_stream.cpp
  hierarchy_formats.cpp
  link_lines.cpp
  listings/du_entries.cpp
  listings/du_reader.cpp
  pairings.cpp
  unused.cpp
  workflows/dag.cpp
  workflows/dag_lines.cpp
  workflows/dag_size.cpp
  workflows/dag_submits.cpp
  workflows/dag_wiring.cpp
  workflows/dagman_reader.cpp
  workflows/journal.cpp
  workflows/submit_description.cpp
  workflows/wfformat_reader.cpp
  workflows/wfformat_tasks.cpp
  write_hierarchy.cpp
  writers/csv_writer.cpp
  writers/document.cpp
  writers/dot_writer.cpp
  writers/entity_texts.cpp
  writers/graphml_writer.cpp
  writers/metis_writers.cpp)
target_include_directories(kinplace_other_formats
                           PRIVATE $<TARGET_PROPERTY:kinplace_partition,INCLUDE_DIRECTORIES>)
get_target_property(libraries kinplace_partition LINK_LIBRARIES)
target_link_libraries(kinplace_other_formats PRIVATE ${libraries})
# Their time goes to hash tables and libraries, and they compile in half the time like this.
target_compile_options(kinplace_other_formats PRIVATE $<$<CONFIG:Release>:-O1>)
kinplace_compile_by_folder(kinplace_other_formats)
target_sources(kinplace_partition PRIVATE $<TARGET_OBJECTS:kinplace_other_formats>)
