foreach(folder model formats planner)
  kinplace_add_test(${folder}_test FOLDER ${folder} LIBRARIES partition_under_test)
endforeach()
