// The readers of each kind of machine file. They throw InputError, and may return no node.
#pragma once

#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "partition/tables/column_names.hpp"
#include "partition/text/input_file.hpp"

namespace kinplace::detail {

inline constexpr ColumnRole node_column{
    "node", "nodes nodename nodenames nodelist | nodeid | name names | id"};
inline constexpr ColumnRole host_column{
    "host",
    "hosts hostname hostnames hostlist | server servers servername machine machines machinename "
    "computer computers computername",
    "hots hsot"};

/// Returns a line of a hostfile without its comment.
[[nodiscard]] inline std::string_view without_comment(std::string_view line) {
  return line.substr(0, std::min(line.find('#'), line.find("//")));
}

/// Tells whether a node in this state, as Slurm, PBS or a person names it, can take no work.
[[nodiscard]] bool is_out_of_use(std::string_view state);

[[nodiscard]] std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options);

/// Tells whether `line` is a header that sinfo writes above a column of hosts.
[[nodiscard]] bool is_sinfo_header(std::string_view line);

/// Reads an Open MPI or MPICH hostfile, a PBS node file, or a column of hosts from sinfo.
[[nodiscard]] std::vector<Node> read_hostfile(InputFile file, const ReadOptions& options);

/// Tells whether `line` is one of Grid Engine's "HOST SLOTS QUEUE@HOST CORES", or of LSF's "HOST
/// SLOTS", of which a line may have several.
[[nodiscard]] bool is_slot_counts(std::string_view line);

/// Reads such lines. `name` is that of their file.
[[nodiscard]] std::vector<Node> parse_slot_counts(std::string_view text, std::string_view name);

[[nodiscard]] bool starts_slurm_record(std::string_view line);

/// Reads the output of `scontrol show nodes`, with or without --oneliner.
[[nodiscard]] std::vector<Node> read_slurm_nodes(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
