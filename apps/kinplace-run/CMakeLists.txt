add_executable(
  kinplace-run
  device_choice.cpp
  hosts.cpp
  jobs.cpp
  linpack.cpp
  main.cpp
  mpi_program.cpp
  planning.cpp
  probe.cpp
  probe_summary.cpp
  reduce.cpp
  roofline.cpp
  timeline.cpp)
target_link_libraries(kinplace-run PRIVATE kinplace_app_common kinplace::runtime)
kinplace_compile_by_folder(kinplace-run)
