find_package(METIS REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

target_sources(
  kinplace_partition
  PRIVATE bounds.cpp
          make_plan.cpp
          near_homes.cpp
          objective.cpp
          on_hosts.cpp
          on_nodes.cpp
          shares.cpp
          coarsening/clustering.cpp
          coarsening/communities.cpp
          coarsening/levels.cpp
          coarsening/peeling.cpp
          constraints/backtracking.cpp
          constraints/binding.cpp
          constraints/blame.cpp
          constraints/enforcement.cpp
          constraints/mending.cpp
          constraints/min_conflicts.cpp
          constraints/proofs.cpp
          constraints/puzzle.cpp
          core/best_of.cpp
          core/families.cpp
          core/goal.cpp
          core/hypergraph.cpp
          core/ledger.cpp
          core/rules.cpp
          flows/balanced_cut.cpp
          flows/flow_network.cpp
          flows/pair_flows.cpp
          flows/region.cpp
          initial/metis_bisection.cpp
          initial/recursive_bisection.cpp
          initial/ruled_starts.cpp
          initial/two_way_fm.cpp
          packing/packing.cpp
          refinement/balance.cpp
          refinement/gains.cpp
          refinement/local_search.cpp
          refinement/placement.cpp
          refinement/refine.cpp
          refinement/shedding.cpp
          refinement/swapping.cpp
          search/exact.cpp
          search/multilevel.cpp
          search/ruled.cpp
          search/solve.cpp
          trees/forest.cpp
          trees/pieces.cpp
          trees/regrouping.cpp
          trees/shelf.cpp
          trees/tree_cutting.cpp)
target_link_libraries(kinplace_partition PRIVATE METIS::METIS Boost::headers)
