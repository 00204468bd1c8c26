// Simulates a torch that circles a plate, on a quadtree that follows it. In each epoch the mesh is
// adapted, rebalanced and then advanced by many steps. docs/library.md has a tour.
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <thread>

#include <kinplace/runtime.hpp>

#include "common/signals.hpp"
#include "diffusion.hpp"
#include "levels.hpp"
#include "options.hpp"
#include "output.hpp"
#include "regrid.hpp"

namespace heat {
namespace {

constexpr double epoch_length = 0.01;
constexpr int epochs_per_report = 10;

struct State {
  Mesh mesh;
  /// The number of epochs completed.
  int epoch = 0;

  /// Returns the source as it is in the middle of the next epoch.
  [[nodiscard]] Source source() const { return Source((epoch + 0.5) * epoch_length); }
};

void adapt(State& state, const Levels& levels) {
  regrid(state.mesh, choose_levels(state.mesh, state.source(), levels));
}

void rebalance(State& state, const kinplace::RebalanceOptions& options) {
  const std::vector<double> costs = step_costs(state.mesh, state.source());
  const kinplace::Migration migration = state.mesh.tree.rebalance(costs, options);
  if (migration.moved() > 0) {
    state.mesh.follow(migration);
  }
}

/// Grows the tree from a root on rank 0, and rebalances it after each new level.
State start_cold(const Levels& levels) {
  const std::vector<kinplace::EntityId> root(my_rank() == 0 ? 1 : 0, Square{}.id());
  State state{Mesh({MPI_COMM_WORLD, root})};
  for (int level = 0; level < levels.finest; ++level) {
    adapt(state, levels);
    rebalance(state, {.always = true});
  }
  return state;
}

void save(const State& state, const Options& options) {
  kinplace::CheckpointWriter file(state.mesh.tree, options.checkpoint);
  file.write_field("temperatures", state.mesh.patches);
  file.write_value("epoch", state.epoch);
  file.write_value("levels", options.levels);
  file.commit();
}

State resume(const Options& options) {
  const kinplace::CheckpointReader file(MPI_COMM_WORLD, options.checkpoint);
  if (const auto saved = file.read_value<Levels>("levels"); saved != options.levels) {
    throw kinplace::InputError(options.checkpoint + " is of another mesh: resume with --coarsest " +
                               std::to_string(saved.coarsest) + " --finest " +
                               std::to_string(saved.finest));
  }
  State state{Mesh(file.read_distribution()), file.read_value<int>("epoch")};
  file.read_field("temperatures", state.mesh.tree, state.mesh.patches);
  rebalance(state, {.always = true});
  return state;
}

/// Collective. Rank 0 decides for all, since hosts may see a new file at different times.
bool has_checkpoint(const Options& options) {
  std::error_code unreadable;
  int exists = my_rank() == 0 && std::filesystem::exists(options.checkpoint, unreadable);
  MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return exists != 0;
}

void report(State& state, double start_time) {
  const Summary summary = summarise(state.mesh);
  if (my_rank() == 0) {
    std::printf("epoch %-4d leaves %-6" PRId64 " fullest %-6" PRId64
                " energy %-20.17g checksum %012" PRIx64 "  seconds %.2f\n",
                state.epoch, summary.leaves, summary.fullest, summary.energy, summary.checksum,
                MPI_Wtime() - start_time);
    std::fflush(stdout);
  }
}

void run_epoch(State& state, const Options& options) {
  const int steps = stable_steps(epoch_length, options.levels.finest);
  adapt(state, options.levels);
  if (!options.keep_placement) {
    rebalance(state, {.steps = static_cast<double>(steps)});
  }
  diffuse(state.mesh, state.epoch * epoch_length, epoch_length / steps, steps);
  ++state.epoch;
}

void simulate(const Options& options) {
  const double start_time = MPI_Wtime();
  State state = has_checkpoint(options) ? resume(options) : start_cold(options.levels);
  report(state, start_time);
  while (state.epoch < options.epochs) {
    run_epoch(state, options);
    if (state.epoch % epochs_per_report != 0 && state.epoch < options.epochs) {
      continue;
    }
    if (!options.checkpoint.empty()) {
      save(state, options);
    }
    if (!options.pictures.empty()) {
      write_picture(state.mesh, options.pictures + "-" + std::to_string(state.epoch) + ".png");
    }
    report(state, start_time);
  }
  if (!options.leaves.empty()) {
    write_leaves(state.mesh, options.leaves);
  }
}

/// Prints, on rank 0 only, an error that every rank has thrown, and returns `code`.
int fail_together(const std::exception& error, int code) {
  if (my_rank() == 0) {
    std::fprintf(stderr, "heat: %s\n", error.what());
  }
  return code;
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  kinplace::app::handle_signals();
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int code = 0;
  try {
    heat::simulate(heat::parse_options({argv, argv + argc}));
  } catch (const kinplace::InputError& error) {
    code = heat::fail_together(error, 2);
  } catch (const kinplace::OutputError& error) {
    code = heat::fail_together(error, 1);
  } catch (const std::exception& error) {  // may be thrown on this rank only, as when out of memory
    if (heat::my_rank() != 0) {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // lets rank 0 report it first
    }
    std::fprintf(stderr, "heat: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return code;
}
