// The readers of each kind of machine file. They throw InputError, and may return no node.
#pragma once

#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/input_file.hpp"

namespace kinplace::detail {

[[nodiscard]] std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options);

/// An Open MPI or MPICH hostfile, or a PBS node file.
[[nodiscard]] std::vector<Node> read_hostfile(InputFile file, const ReadOptions& options);

[[nodiscard]] bool starts_slurm_record(std::string_view line);

/// The output of `scontrol show nodes`, with or without --oneliner.
[[nodiscard]] std::vector<Node> read_slurm_nodes(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
