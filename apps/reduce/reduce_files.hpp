#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include <kinplace/partition/files.hpp>
#include <kinplace/runtime/distribution.hpp>

namespace kinplace::app {

struct Roofline;

/// Which rows are combined for a parent.
enum class Over { children, subtree };

/// The files and options of one reduction. docs/running.md describes the files.
struct ReduceFiles {
  /// The file with a row x for each entity, CSV or .npy. By default x is the entity's weight.
  std::optional<std::filesystem::path> values{};
  /// The file of W, which turns x into x * W^T: one m x d matrix, or P x m x d for P parents.
  std::optional<std::filesystem::path> times{};
  /// The result file, with a row for each parent. It is .npy if so named, and otherwise CSV.
  std::optional<std::filesystem::path> output{};
  Op op = Op::sum;
  GemmMode gemm = GemmMode::reproducible;
  std::optional<Device> device{};
  /// A callback for the start of each step: "distribute", "load", "reduce", "write" or "roofline".
  std::function<void(std::string_view step)> on_step{};
  ReadOptions reading{};
  bool raw_ids = false;
  Over over = Over::children;
  /// If set on rank 0, all ranks finally measure their peak rates, and this gets the analysis.
  std::function<void(const Roofline&)> on_roofline{};
};

struct ReduceOutcome : ReduceReport {
  /// The number of ids written with an apostrophe for spreadsheets. Only rank 0 has it.
  std::int64_t marked_ids = 0;
};

/// Collective. Distributes the hierarchy, loads each rank's part of the files, reduces and writes.
/// Every rank must see .npy inputs; only rank 0 opens other files. In the report, `partials_sent`
/// is the sum over all ranks, `compute_seconds` is the slowest rank's, and `exchange_seconds` is
/// the rest of the reduction's time. Throws InputError, OutputError or DeviceError.
ReduceOutcome reduce_files(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan,
                           const ReduceFiles& files);

}  // namespace kinplace::app
