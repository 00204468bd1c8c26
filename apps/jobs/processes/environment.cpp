#include "jobs/processes/environment.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// The starts of the variables that describe a rank, its placement or its allocation.
constexpr std::string_view launcher_variables =
    // Open MPI, with PMIx and PRRTE
    "OMPI_APP_CTX_ OMPI_ARGV= OMPI_COMMAND= OMPI_COMM_WORLD_ OMPI_FILE_LOCATION= OMPI_FIRST_RANKS= "
    "OMPI_LIBDIR_LOC= OMPI_NUM_APP_CTX= OMPI_TOOL_NAME= OMPI_UNIVERSE_SIZE= OMPI_VERSION= "
    "OMPI_WORLD_ OMPI_MCA_PREFIXES= OMPI_MCA_cpu_type= OMPI_MCA_ess OMPI_MCA_hwloc_base_ "
    "OMPI_MCA_initial_wdir= OMPI_MCA_mpi_oversubscribe= OMPI_MCA_num_procs= OMPI_MCA_orte_ "
    "OMPI_MCA_pml=^cm OMPI_MCA_plm= OMPI_MCA_pmix OMPI_MCA_ras OMPI_MCA_rmaps "
    "OMPI_MCA_shmem_RUNTIME_ "
    "OPAL_USER_PARAMS_GIVEN= ORTE_ PMIX_ PRTE_LAUNCHED= PRTE_SHARED_FS= PRTE_MCA_ess "
    "PRTE_MCA_hwloc_ PRTE_MCA_plm= PRTE_MCA_prte_ PRTE_MCA_ras PRTE_MCA_rmaps "
    // MPICH's and Intel MPI's Hydra
    "PMI_ HYDI_ HYDRA_ MPI_LOCALNRANKS= MPI_LOCALRANKID= MPIR_CVAR_CH3_INTERFACE_HOSTNAME= "
    "I_MPI_HYDRA_ I_MPI_INFO_ I_MPI_MPIRUN= I_MPI_PERHOST= I_MPI_PIN_ I_MPI_PMI "
    // Slurm, PALS, ALPS, Flux and IBM's jsrun
    "SLURM_ SLURMD_ SRUN_ PALS_ ALPS_APP_ FLUX_ENCLOSING_ID= FLUX_JOB_ FLUX_KVS_NAMESPACE= "
    "FLUX_PMI_ FLUX_TASK_ FLUX_TERMINUS_SESSION= FLUX_URI= JSM_ "
    // The hosts and tasks of PBS, Grid Engine and LSF
    "PBS_ENVIRONMENT= PBS_NODEFILE= PBS_NODENUM= PBS_TASKNUM= PBS_VNODENUM= COBALT_NODEFILE= "
    "PE_HOSTFILE= NHOSTS= LSB_AFFINITY_HOSTFILE= LSB_DJOB_ LSB_HOSTS= LSB_MCPU_HOSTS= "
    "LSB_RANK_HOSTFILE=";

/// The exceptions: settings, and what scripts use to name their files. Open MPI looks for Slurm by
/// the older name SLURM_JOBID.
constexpr std::string_view kept_variables =
    "PMIX_MCA_ PMIX_INSTALL_PREFIX= SLURM_ARRAY_ SLURM_CLUSTER_NAME= SLURM_CONF SLURM_JOB_ACCOUNT= "
    "SLURM_JOB_ID= SLURM_JOB_NAME= SLURM_JOB_USER= SLURM_JWT= SLURM_SUBMIT_ SLURM_TMPDIR=";

/// Open MPI 4 and 5 bind ranks to the host's first cores, whatever cores mpirun itself has. With
/// these settings the ranks inherit the job's cores, however many ranks there are.
constexpr std::string_view inner_mpirun_settings =
    "OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none "
    "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe";
/// Open MPI looks for LSF by LSB_JOBID, which scripts need too.
constexpr std::string_view settings_under_lsf =
    "OMPI_MCA_ras=^lsf OMPI_MCA_plm=^lsf PRTE_MCA_ras=^lsf PRTE_MCA_plm=^lsf";

bool starts_with_any(std::string_view variable, std::string_view starts) {
  return std::ranges::any_of(split_words(starts),
                             [&](std::string_view start) { return variable.starts_with(start); });
}

}  // namespace

void shorten_mpi_start() {
  const auto value = [](const char* name) {
    const char* text = std::getenv(name);
    return std::string_view(text != nullptr ? text : "");
  };
  const std::string_view ranks = value("OMPI_COMM_WORLD_SIZE");
  const bool is_alone = ranks.empty() && value("PMIX_RANK").empty() && value("PMI_RANK").empty() &&
                        value("SLURM_PROCID").empty();
  if (is_alone) {
    ::setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  }
  if (is_alone || (!ranks.empty() && ranks == value("OMPI_COMM_WORLD_LOCAL_SIZE"))) {
    ::setenv("OMPI_MCA_pml", "^cm", 0);
  }
}

std::vector<std::string> environment_for_jobs() {
  std::vector<std::string> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (starts_with_any(*variable, kept_variables) ||
        !(starts_with_any(*variable, launcher_variables) || starts_with_any(*variable, "PWD="))) {
      kept.emplace_back(*variable);
    }
  }
  for (const std::string_view settings :
       {inner_mpirun_settings, std::getenv("LSB_JOBID") != nullptr ? settings_under_lsf : ""}) {
    const std::vector<std::string_view> words = split_words(settings);
    kept.insert(kept.end(), words.begin(), words.end());
  }
  // Set PWD to the real working folder, as a shell would.
  if (char* folder = ::get_current_dir_name()) {
    kept.push_back(std::string("PWD=") + folder);
    std::free(folder);
  }
  return kept;
}

std::vector<std::string> core_variables(const Launch& launch) {
  std::int64_t threads = launch.cores;
  if (const char* wish = std::getenv("OMP_NUM_THREADS");
      wish != nullptr && !launch.has_asked_for_cores) {
    threads = std::clamp<std::int64_t>(parse_whole_number(wish).value_or(threads), 1, threads);
  }
  std::vector<std::string> variables{fmt::format("OMP_NUM_THREADS={}", threads)};
  for (const char* name : {"OMPI_MCA_orte_set_default_slots", "PRTE_MCA_prte_set_default_slots"}) {
    variables.push_back(fmt::format("{}={}", name, launch.cores));
  }
  // Scripts for a batch system take their thread counts from these.
  for (const char* name : {"SLURM_CPUS_PER_TASK", "NCPUS", "NSLOTS"}) {
    if (std::getenv(name) != nullptr) {
      variables.push_back(fmt::format("{}={}", name, launch.cores));
    }
  }
  return variables;
}

}  // namespace kinplace::app
