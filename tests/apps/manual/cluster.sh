# shellcheck shell=bash
# Stand-ins for a cluster's commands. test_export_slurm.py has a real Slurm.
export PBS_O_WORKDIR=$PWD PBS_NODEFILE=$PWD/pbs_nodes

salloc() { :; }
qsub() { :; }
sbatch() { bash -n "$1"; }
srun() { mpirun -n 2 "${@:2}"; }
scontrol() { printf 'NodeName=n0%d CPUTot=4 RealMemory=8000 State=IDLE\n' 1 2 3 4; }

# In an allocation, mpirun needs no count.
mpirun() {
  [[ $1 == -n ]] || set -- -n "$(wc -l <"$PBS_NODEFILE")" "$@"
  command mpirun "$@"
}
