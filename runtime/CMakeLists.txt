find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)

add_library(
  kinplace_runtime STATIC
  src/balance/borders.cpp
  src/balance/change.cpp
  src/balance/clusters.cpp
  src/balance/coarse_plan.cpp
  src/balance/contraction.cpp
  src/balance/migration.cpp
  src/balance/nets.cpp
  src/balance/rebalance.cpp
  src/checkpoint/file.cpp
  src/checkpoint/format.cpp
  src/checkpoint/reader.cpp
  src/checkpoint/writer.cpp
  src/distribution/cycles.cpp
  src/distribution/directory.cpp
  src/distribution/distribution.cpp
  src/distribution/fragments.cpp
  src/distribution/linking.cpp
  src/distribution/pattern.cpp
  src/distribution/share.cpp
  src/distribution/staging.cpp
  src/files/descendants.cpp
  src/files/matrices.cpp
  src/files/npy_file.cpp
  src/files/npy_header.cpp
  src/files/reduce_files.cpp
  src/files/reduce_values.cpp
  src/files/result.cpp
  src/files/row_places.cpp
  src/files/table.cpp
  src/files/trace.cpp
  src/files/values.cpp
  src/files/values_csv.cpp
  src/linpack/back_substitution.cpp
  src/linpack/capacity.cpp
  src/linpack/factorisation.cpp
  src/linpack/hpl_file.cpp
  src/linpack/hpl_lines.cpp
  src/linpack/panel.cpp
  src/linpack/pivot_vote.cpp
  src/linpack/row_exchange.cpp
  src/linpack/run_linpack.cpp
  src/linpack/system.cpp
  src/linpack/timed_run.cpp
  src/mpi/agreement.cpp
  src/mpi/communicator.cpp
  src/mpi/contacts.cpp
  src/mpi/errors.cpp
  src/mpi/hosts.cpp
  src/mpi/post.cpp
  src/mpi/rank_device.cpp
  src/mpi/requests.cpp
  src/operations/broadcast.cpp
  src/operations/column_totals.cpp
  src/operations/exact_rows.cpp
  src/operations/exact_sum.cpp
  src/operations/exchange.cpp
  src/operations/grand_total.cpp
  src/operations/halo.cpp
  src/operations/reduce_subtrees.cpp
  src/operations/reduce_to_parents.cpp
  src/operations/reduction.cpp
  src/operations/subtree_pattern.cpp
  src/operations/totals.cpp
  src/probe/cpu_exercises.cpp
  src/probe/device_exercises.cpp
  src/probe/exercises.cpp
  src/probe/findings.cpp
  src/probe/gathering.cpp
  src/probe/links.cpp
  src/probe/machine_file.cpp
  src/probe/memory_limits.cpp
  src/probe/probe_ranks.cpp
  src/probe/roofline.cpp
  src/probe/speeds.cpp
  src/probe/topology.cpp)
add_library(kinplace::runtime ALIAS kinplace_runtime)
target_include_directories(kinplace_runtime PUBLIC include PRIVATE src)
target_include_directories(kinplace_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(
  kinplace_runtime
  PUBLIC kinplace::kernels kinplace::partition MPI::MPI_CXX
  PRIVATE Boost::headers kinplace_kernels_internals kinplace_partition_internals)
kinplace_compile_by_folder(kinplace_runtime)

# Running jobs takes its time in other processes, and compiles in half the time with -O1.
add_library(
  kinplace_jobs OBJECT
  src/jobs/crew.cpp
  src/jobs/foreman.cpp
  src/jobs/freedom.cpp
  src/jobs/journal_file.cpp
  src/jobs/keeper.cpp
  src/jobs/launch.cpp
  src/jobs/plain_line.cpp
  src/jobs/resume.cpp
  src/jobs/run_jobs.cpp
  src/jobs/scheduler.cpp
  src/jobs/spawn.cpp
  src/jobs/supervisor.cpp
  src/workflows/array_workflow.cpp
  src/workflows/dag_jobs.cpp
  src/workflows/dag_rules.cpp
  src/workflows/job_source.cpp
  src/workflows/read_workflow.cpp
  src/workflows/submit_command.cpp)
target_include_directories(kinplace_jobs PRIVATE include src)
target_link_libraries(kinplace_jobs PRIVATE kinplace::kernels kinplace_partition_internals MPI::MPI_CXX)
target_compile_options(kinplace_jobs PRIVATE $<$<CONFIG:Release>:-O1>)
kinplace_compile_by_folder(kinplace_jobs)
target_sources(kinplace_runtime PRIVATE $<TARGET_OBJECTS:kinplace_jobs>)

# The headers under src/, for the tests. They are no part of the public API.
add_library(kinplace_runtime_internals INTERFACE)
target_include_directories(kinplace_runtime_internals INTERFACE src)
target_link_libraries(kinplace_runtime_internals INTERFACE kinplace::runtime
                      kinplace_kernels_internals kinplace_partition_internals)
