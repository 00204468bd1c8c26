# The programs are tested from outside, with pytest: one CTest entry for each test_*.py here.

# The first python3 on the PATH may be a virtual environment that lacks the distribution's packages.
if(NOT KINPLACE_TEST_PYTHON)
  foreach(python python3 /usr/bin/python3)
    execute_process(
      COMMAND ${python} -c "import numpy, pytest, sys; print(sys.executable, end='')"
      OUTPUT_VARIABLE found
      ERROR_QUIET)
    if(found)
      set(KINPLACE_TEST_PYTHON ${found} CACHE FILEPATH "A Python with pytest and numpy" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT KINPLACE_TEST_PYTHON)
  message(FATAL_ERROR "The tests need a python3 with pytest and numpy (Debian: python3-pytest and "
                      "python3-numpy). Install them, or configure with -DKINPLACE_BUILD_TESTS=OFF.")
endif()

find_package(MPI QUIET COMPONENTS C)  # for MPIEXEC_EXECUTABLE
set(environment KINPLACE_BIN=$<TARGET_FILE_DIR:kinplace> KINPLACE_MPIEXEC=${MPIEXEC_EXECUTABLE}
                PYTHONDONTWRITEBYTECODE=1)

file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
foreach(test_file ${test_files})
  get_filename_component(name ${test_file} NAME_WE)
  add_test(NAME apps.${name} COMMAND ${KINPLACE_TEST_PYTHON} -m pytest -q ${test_file})
  set_tests_properties(apps.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
  # These take longest, so they start first, and the short tests keep every core busy to the end.
  set_tests_properties(apps.${name} PROPERTIES COST 1)
  # pytest succeeds where it skips a whole file, as that of the report's page with no Chromium.
  set_tests_properties(apps.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()
