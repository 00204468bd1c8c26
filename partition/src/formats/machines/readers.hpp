// The readers of each kind of machine file. They throw InputError, and may return no node.
#pragma once

#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// What people call the columns `node` and `host`, in the form that CsvHeader::find takes.
inline constexpr std::string_view node_column_names =
    "nodes node_name node_names node_list | node_id | name names | id";
inline constexpr std::string_view host_column_names =
    "hosts hostname hostnames host_list | server servers server_name machine machines machine_name "
    "computer computers computer_name";

[[nodiscard]] std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options);

/// Whether sinfo writes `line` above a column of hosts.
[[nodiscard]] bool is_sinfo_header(std::string_view line);

/// An Open MPI or MPICH hostfile, a PBS node file, or a column of hosts from sinfo.
[[nodiscard]] std::vector<Node> read_hostfile(InputFile file, const ReadOptions& options);

[[nodiscard]] bool starts_slurm_record(std::string_view line);

/// The output of `scontrol show nodes`, with or without --oneliner.
[[nodiscard]] std::vector<Node> read_slurm_nodes(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
