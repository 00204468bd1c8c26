add_subdirectory(planner)
