add_executable(kinplace-run hosts.cpp jobs.cpp main.cpp mpi_program.cpp planning.cpp reduce.cpp
                            timeline.cpp)
target_sources(kinplace-run PRIVATE probe.cpp probe_summary.cpp roofline.cpp)
target_sources(kinplace-run PRIVATE device_choice.cpp linpack.cpp)
target_link_libraries(kinplace-run PRIVATE kinplace_app_common kinplace::runtime)
kinplace_compile_by_folder(kinplace-run)
