# Builds with the sanitizers that KINPLACE_SANITIZE names, for scripts/sanitize. Only the product and
# the kernels' test helpers are instrumented, so ccache has the tests' objects from an ordinary build.

if(KINPLACE_SANITIZE STREQUAL address)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # gfortran works out an absent array's address and extents before it asks if the array is present,
  # and never uses them.
  list(APPEND sanitizer_flags $<$<COMPILE_LANGUAGE:Fortran>:-fno-sanitize=null,signed-integer-overflow>)
  add_library(kinplace_leaks OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/leaks.c)
  link_libraries($<TARGET_OBJECTS:kinplace_leaks>)
elseif(KINPLACE_SANITIZE STREQUAL thread)
  set(sanitizer_flags -fsanitize=thread)
  set(stand_ins ${PROJECT_BINARY_DIR}/stand_ins)
  foreach(header blocked_range enumerable_thread_specific global_control info parallel_for task_arena
                 task_group)
    file(CONFIGURE OUTPUT ${stand_ins}/tbb/${header}.h
         CONTENT "#include \"${PROJECT_SOURCE_DIR}/tests/sanitizers/tbb_on_threads.hpp\"\n")
  endforeach()
else()
  message(FATAL_ERROR "KINPLACE_SANITIZE is '${KINPLACE_SANITIZE}'; give address or thread")
endif()
# The sanitizers turn --as-needed off. Without it, programs load Open MPI 4's C++ library, and so do not
# start under Open MPI 5.
add_link_options(${sanitizer_flags} LINKER:--as-needed)

function(kinplace_instrument folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${folder})
  if(place MATCHES "^(tests|apps/benchmarks)")
    if(planner_test IN_LIST targets)
      # It makes objects that hold oneTBB's types, so it must agree with the library on those.
      target_include_directories(planner_test BEFORE PRIVATE ${stand_ins})
    endif()
    list(FILTER targets INCLUDE REGEX "^kernels_test_support$")
  elseif(KINPLACE_SANITIZE STREQUAL thread)
    list(REMOVE_ITEM targets kinplace_partition_cold)  # it starts no threads
  endif()
  foreach(target ${targets})
    # Where the tests spend little time, compiling sooner gains more.
    set(optimization -Og)
    if(place MATCHES "^bindings" OR target MATCHES "^kinplace(-run|_app_common|_.*_cold)?$")
      set(optimization -O0)
    endif()
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|STATIC|OBJECT")
      # Instrumented code draws false warnings.
      target_compile_options(${target} PRIVATE ${sanitizer_flags} ${optimization} -g1 -w)
      target_include_directories(${target} BEFORE PRIVATE ${stand_ins})
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder ${subfolders})
    kinplace_instrument(${subfolder})
  endforeach()
endfunction()
cmake_language(DEFER CALL kinplace_instrument ${PROJECT_SOURCE_DIR})
