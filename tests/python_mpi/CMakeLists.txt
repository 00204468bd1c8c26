# Every rank runs pytest on the package in the build folder. If one fails, `-m mpi4py` ends them all.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
kinplace_add_mpi_test(python_mpi.1 1 Python::Interpreter -m mpi4py -m pytest -qx ${here})
kinplace_add_mpi_test(python_mpi.3 3 Python::Interpreter -m mpi4py -m pytest -qx ${here})
kinplace_add_mpi_test(python_mpi.finalized 3 Python::Interpreter ${here}/outlive_mpi.py finalize)
kinplace_add_mpi_test(python_mpi.at_exit 3 Python::Interpreter ${here}/outlive_mpi.py)

get_property(tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
                                                       PYTHONDONTWRITEBYTECODE=1)
set_tests_properties(${tests} PROPERTIES FAIL_REGULAR_EXPRESSION "nanobind: leaked;Exception ignored")
