// Times the runtime beside hand-written MPI Zoltan and ParMETIS, and prints Markdown tables.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <set>
#include <span>
#include <stdexcept>
#include <string>

#include <mpi.h>

#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

constexpr const char* usage_text =
    "usage: mpirun -n 2 runtime-benchmark [halos] [totals] [reductions] [sweeps] [rebalance]\n"
    "                     [--file HIERARCHY | --entities N] [--rounds N] [--no-peers]\n"
    "       mpirun -n RANKS runtime-benchmark plan --file HIERARCHY [--nodes K] [--siblings]\n"
    "       mpirun -n RANKS runtime-benchmark memory|changes [--entities PER_RANK]";

struct Options {
  std::set<std::string> parts;
  PlanningSetup setup;
};

int positive(const char* word) {
  char* end = nullptr;
  const long number = std::strtol(word, &end, 10);
  if (*end != '\0' || number < 1 || number > 1'000'000'000) {
    throw std::invalid_argument(usage_text);
  }
  return static_cast<int>(number);
}

Options parse(std::span<char*> words) {
  const std::set<std::string> timed_parts{"halos", "totals", "reductions", "sweeps", "rebalance"};
  Options options;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (const std::string word = words[i]; word == "--file" && has_value) {
      options.setup.file = words[++i];
    } else if (word == "--entities" && has_value) {
      options.setup.entities = positive(words[++i]);
    } else if (word == "--rounds" && has_value) {
      options.setup.rounds = positive(words[++i]);
    } else if (word == "--nodes" && has_value) {
      options.setup.nodes = positive(words[++i]);
    } else if (word == "--siblings") {
      options.setup.objective = kinplace::Objective::siblings;
    } else if (word == "--no-peers") {
      options.setup.with_peers = false;
    } else if (timed_parts.contains(word) || word == "plan" || word == "memory" ||
               word == "changes") {
      options.parts.insert(word);
    } else {
      throw std::invalid_argument(usage_text);
    }
  }
  if (options.parts.empty()) {
    options.parts = timed_parts;
  }
  return options;
}

void run_parts(const Options& options) {
  const auto run = [&](const char* name, const std::function<void()>& part) {
    if (options.parts.contains(name)) {
      part();
      if (my_rank() == 0) {
        std::puts("");
        std::fflush(stdout);
      }
    }
  };
  run("memory", [&] { run_memory(options.setup.entities); });
  run("changes", [&] { run_changes(options.setup.entities); });
  run("halos", run_halos);
  run("totals", run_totals);
  run("reductions", run_reductions);
  run("sweeps", run_sweeps);
  run("plan", [&] { run_planning(options.setup); });
  run("rebalance", [&] { run_rebalancing(options.setup); });
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  try {
    benchmark::run_parts(benchmark::parse({argv, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
