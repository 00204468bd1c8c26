set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(c_flags -O1 -Wall -Wextra -Wpedantic $<$<BOOL:${KINPLACE_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
set(data ${PROJECT_SOURCE_DIR}/data)

add_executable(c_planning_test planning_test.c)
target_link_libraries(c_planning_test PRIVATE kinplace::c)
add_test(NAME bindings.c_planning COMMAND c_planning_test ${data} c_plan.csv)

if(TARGET kinplace::c_mpi)
  add_executable(c_simulation_test simulation_test.c)
  target_link_libraries(c_simulation_test PRIVATE kinplace::c_mpi)
  kinplace_add_mpi_test(bindings.c_simulation 3 c_simulation_test c.ckpt)
endif()

# It keeps the build's optimisation, under which a view that the compiler misjudges would show.
if(TARGET kinplace::fortran)
  add_executable(fortran_test module_test.f90)
  target_link_libraries(fortran_test PRIVATE kinplace::fortran)
  kinplace_add_mpi_test(bindings.fortran 3 fortran_test ${data} fortran.out)
endif()
