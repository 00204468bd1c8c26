target_sources(
  kinplace_partition
  PRIVATE constraint_rows.cpp
          constraints_csv.cpp
          csv_header.cpp
          csv_reader.cpp
          fields.cpp
          hierarchy_csv.cpp
          hierarchy_rows.cpp
          input_file.cpp
          metis_files.cpp
          output_file.cpp
          plan_reader.cpp
          plan_writer.cpp
          read_hierarchy.cpp
          text_decoder.cpp
          text_window.cpp
          word_reader.cpp)
