#include "linpack/run_linpack.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "linpack/capacity.hpp"
#include "linpack/hpl_format.hpp"
#include "linpack/steps.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace::app::linpack {
namespace {

/// Returns P for the squarest grid with P <= Q. Up to 8 GPUs form a single row, so that panels are
/// factored without waiting for the host.
int default_p(int ranks, DeviceKind kind) {
  int best = 1;
  for (int p = 2; p <= ranks / p && (kind == DeviceKind::cpu || ranks > 8); ++p) {
    best = ranks % p == 0 ? p : best;
  }
  return best;
}

/// Returns a block size. Large blocks make GEMM faster, and small ones balance the work better.
Index default_block(const LinpackSizes& sizes, DeviceKind kind) {
  const Index for_balance = sizes.n / 16 / std::max({sizes.p, sizes.q, 1}) / 64 * 64;
  return std::clamp<Index>(for_balance, 64, kind == DeviceKind::cpu ? 384 : 1024);
}

Problem with_defaults(LinpackSizes sizes, int ranks, DeviceKind kind) {
  if (sizes.p == 0 && sizes.q == 0) {
    sizes.p = default_p(ranks, kind);
    sizes.q = ranks / sizes.p;
  }
  sizes.block = sizes.block == 0 ? default_block(sizes, kind) : sizes.block;
  if (std::min<Index>({sizes.n, sizes.block, sizes.p, sizes.q}) < 1 || sizes.n > largest_n) {
    throw InputError(fmt::format(
        "cannot run N = {} with NB = {} on the {}x{} grid; all must be positive, and N at most {}",
        sizes.n, sizes.block, sizes.p, sizes.q, largest_n));
  }
  return {sizes};
}

void require_runnable(const RunList& run_list, int ranks, std::span<const Pool> pools) {
  for (const Problem& problem : run_list.problems) {
    const auto& [n, block, p, q] = problem.sizes;
    if (Index{p} * q > ranks) {
      const int fitting = default_p(ranks, DeviceKind::cpu);
      throw InputError(fmt::format(
          "{0}the {1}x{2} grid needs {3} ranks, but the job has {4}; run with -n {3}, or use "
          "{5}x{6}",
          run_list.place_of_grid, p, q, Index{p} * q, ranks, fitting, ranks / fitting));
    }
    if (std::min(block, n) > largest_block) {
      throw InputError(fmt::format("{}NB = {} is too large; use at most {}",
                                   run_list.place_of_block, block, largest_block));
    }
    require_memory(problem, pools, run_list.place_of_n);
  }
}

void require_own_output(const std::filesystem::path& output, const std::filesystem::path& input) {
  if (std::error_code error; std::filesystem::equivalent(output, input, error)) {
    throw InputError(
        fmt::format("{}:3: the output would overwrite this file; name another", input.native()));
  }
  require_writable(output);
}

/// Estimates a rank's part of all runs. A grid of 0 x 0 stands for all ranks.
Workload workload_of(std::span<const Problem> problems, const Communicator& comm) {
  Workload work;
  for (const Problem& problem : problems) {
    const auto& [n, block, p, q] = problem.sizes;
    if (const double ranks = p > 0 ? 1.0 * p * q : comm.size(); comm.rank() < ranks) {
      const double bytes = 8.0 * n * n / ranks;
      work.operations += 2.0 / 3 * n * n * n / ranks;
      work.bytes_moved += bytes * std::sqrt(ranks);  // the matrix, and the panels that pass
      work.bytes_held = std::max(work.bytes_held, bytes);
    }
  }
  return work;
}

/// Chooses the sizes that the options leave open, and checks that every run can be made.
void complete(RunList& run_list, const LinpackOptions& options, int ranks, DeviceKind kind,
              std::span<const Pool> pools) {
  if (!options.hpl_file) {
    run_list.problems = {with_defaults(options.sizes, ranks, kind)};
  }
  require_runnable(run_list, ranks, pools);
  if (run_list.output) {
    require_own_output(*run_list.output, *options.hpl_file);
  }
  if (options.on_warning) {
    std::ranges::for_each(run_list.warnings, options.on_warning);
  }
}

std::vector<LinpackRun> run_all(const Communicator& comm, const Device& device,
                                const LinpackOptions& options, const RunList& run_list) {
  std::string all_lines;
  const auto report = [&](const std::string& lines) {
    all_lines += lines;
    if (comm.is_root() && options.on_lines) {
      options.on_lines(lines, run_list.is_for_stderr);
    }
  };
  const auto watch = [&](std::string_view step, Part* /*part*/) {
    if (options.on_step) {
      options.on_step(step);
    }
  };
  std::vector<LinpackRun> runs;
  for (const Problem& problem : run_list.problems) {
    runs.push_back(timed_run(comm, device, problem, watch));
    comm.together([&] {
      watch("", nullptr);
      report(result_lines(problem, runs.back()));
    });
  }
  comm.together([&] {
    report(closing_lines(runs));
    if (run_list.output) {
      OutputFile file(*run_list.output);
      file.write(all_lines);
      file.commit();
    }
  });
  return runs;
}

}  // namespace
}  // namespace kinplace::app::linpack

std::vector<kinplace::app::LinpackRun> kinplace::app::run_linpack(MPI_Comm comm,
                                                                  const DeviceFor& device_for,
                                                                  const LinpackOptions& options) {
  using namespace linpack;
  const auto ranks = Communicator::duplicate(comm);
  RunList run_list = ranks.together([&] {
    return ranks.is_root() && options.hpl_file ? read_hpl_file(*options.hpl_file)
                                               : RunList{.problems = {{options.sizes}}};
  });
  ranks.broadcast_vector(run_list.problems);
  const Device device = device_for(workload_of(run_list.problems, ranks));
  const std::vector<Pool> pools = gather_pools(ranks, device);
  ranks.together([&] {
    if (ranks.is_root()) {
      complete(run_list, options, ranks.size(), device.kind(), pools);
    }
  });
  ranks.broadcast_vector(run_list.problems);
  return run_all(ranks, device, options, run_list);
}
