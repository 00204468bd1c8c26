target_sources(kinplace_partition PRIVATE host_list.cpp hostfile.cpp machine_csv.cpp read_machine.cpp
                                          slots.cpp slurm_nodes.cpp)
