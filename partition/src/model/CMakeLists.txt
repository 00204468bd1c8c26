find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(kinplace_partition SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

target_sources(
  kinplace_partition
  PRIVATE builder.cpp
          constraint_check.cpp
          constraint_data.cpp
          cycles.cpp
          decimal.cpp
          draft.cpp
          hierarchy.cpp
          input_limits.cpp
          limits.cpp
          machine.cpp
          messages.cpp
          moves.cpp
          name_hash.cpp
          names.cpp
          plan_check.cpp
          scaling.cpp
          score.cpp
          unicode.cpp)
