"""Mt-KaHyPar as a process of its own, as its wheel brings no program. It imports little, since
its start counts towards the peer's time.

    run_mt_kahypar.py INPUT OUTPUT NODES IMBALANCE PRESET SEED THREADS
"""

import sys

import mtkahypar


def main() -> None:
    source, target, nodes, imbalance, preset, seed, threads = sys.argv[1:]
    library = mtkahypar.initialize(int(threads), False)
    mtkahypar.set_seed(int(seed))
    context = library.context_from_preset(getattr(mtkahypar.PresetType, preset))
    is_graph = source.endswith(".graph")
    objective = mtkahypar.Objective.CUT if is_graph else mtkahypar.Objective.KM1
    context.set_partitioning_parameters(int(nodes), float(imbalance), objective)
    context.logging = False
    read = library.graph_from_file if is_graph else library.hypergraph_from_file
    read(source, context).partition(context).write_partition_to_file(target)


if __name__ == "__main__":
    main()
