#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>
#include <kinplace/runtime/distribution.hpp>

namespace kinplace::app {

struct Roofline;

/// Which rows are combined for a parent.
enum class Over { children, subtree };

/// A reduction from files to a file. docs/running.md describes them.
struct ReduceFiles {
  /// A row x for each entity, CSV or .npy. By default x is the entity's weight.
  std::optional<std::filesystem::path> values{};
  /// One m x d matrix W, or P x m x d with one for each parent, that turns x into x * W^T.
  std::optional<std::filesystem::path> times{};
  /// Receives a row for each parent, whole or not at all: .npy by that extension, else CSV.
  std::optional<std::filesystem::path> output{};
  Op op = Op::sum;
  GemmMode gemm = GemmMode::reproducible;
  std::optional<Device> device{};
  /// Called as each step begins, with "distribute", "load", "reduce", "write" or "roofline".
  std::function<void(std::string_view step)> on_step{};
  /// How rank 0 reads CSV files.
  ReadOptions reading{};
  bool raw_ids = false;
  Over over = Over::children;
  /// If rank 0 has one, all ranks end by measuring their ceilings, and it gets the verdict.
  std::function<void(const Roofline&)> on_roofline{};
};

struct ReduceOutcome : ReduceReport {
  /// On rank 0: how many ids of the result got an apostrophe.
  std::int64_t marked_ids = 0;
};

/// Collective. Distributes the hierarchy as Distribution does, loads each rank's part of the files,
/// reduces and writes. Every rank must see .npy inputs; only rank 0 opens other files. The report
/// is the whole job's: the partials sent by all ranks, the longest time that one computed, and the
/// time from then to the end. Throws InputError, OutputError or DeviceError.
ReduceOutcome reduce_files(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan,
                           const ReduceFiles& files);

}  // namespace kinplace::app
