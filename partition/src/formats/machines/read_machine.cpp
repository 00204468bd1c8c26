#include <algorithm>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/machines/host_list.hpp"
#include "formats/machines/readers.hpp"
#include "formats/machines/slots.hpp"
#include "model/machine_data.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"
#include "text/unicode.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Tells whether `text` is more likely a file name than a host list, as nodes[1].csv is.
bool looks_like_file_name(std::string_view text) {
  const std::string ending = lower_case(text.substr(text.find_last_of(".,") + 1));
  return text.find('/') != std::string_view::npos ||
         is_among(ending, "csv tsv txt gz xz out log conf list hosts hostfile");
}

std::vector<Node> read_host_list(const std::string& text) {
  if (looks_like_file_name(text)) {
    throw InputError(fmt::format("cannot read {}: there is no such file", printable(text)));
  }
  if (is_slot_counts(text)) {
    return parse_slot_counts(text, "the list of hosts");
  }
  if (text.find_first_of("[,") == std::string::npos) {
    const std::string name = printable(text);
    throw InputError(
        fmt::format("cannot read {}: there is no such file; {}", name,
                    parse_whole_number(text)
                        ? "a bare count of nodes goes after --nodes"
                        : fmt::format("for one host of that name, add a comma: '{},'", name)));
  }
  constexpr std::string_view location = "the machine is no file, and as a host list ";
  require_listable(count_slots(text, location), location);
  Slots slots;
  for (const std::string& entry : expand_host_list(text, location)) {
    std::string_view host = entry;
    const std::int64_t count = take_slot_count(host, location).value_or(1);
    slots.add(std::string(host), count, location);
  }
  std::vector<Node> nodes = slots.nodes(Slots::Order::as_listed);
  if (nodes.empty()) {
    throw InputError(
        fmt::format("{}{} has no slot; give a host one or more", location, in_quotes(text)));
  }
  return nodes;
}

/// Returns the first lines that hold something, without their comments.
std::vector<std::string> first_lines(InputFile& file) {
  const std::string_view text =
      file.start().substr(file.start().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    if (const auto line = trimmed(without_comment(take_line(rest))); !line.empty()) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

/// Tells whether a line is a CSV row, as "n[1-4],2" is, and not a host list or hostfile line.
bool has_cells(std::string_view line) {
  const std::size_t delimiter = line.find_first_of(",;|\t\"", line.rfind(']') + 1);
  if (delimiter == std::string_view::npos || line.find('=') != std::string_view::npos) {
    return false;
  }
  const auto is_amount = [](std::string_view cell) {
    return parse_number(trimmed(cell)) || parse_memory(trimmed(cell));
  };
  return line.find('[') == std::string_view::npos ||
         std::ranges::any_of(split(line.substr(delimiter), ",;|\t\""), is_amount);
}

bool is_table(const std::vector<std::string>& lines, const std::string& extension) {
  const bool is_sheet = is_among(extension, ".csv .tsv");
  const auto is_header = [is_sheet](const std::string& line) {
    const ColumnName name(line);
    // Outside a .csv or .tsv file, "server", "machine" and "computer" are taken as host names.
    return line.find('[') == std::string::npos &&
           (is_sheet || !is_among(line, "server machine computer")) &&
           (name.names(node_column) || name.names(host_column));
  };
  if (lines.empty() || is_sinfo_header(lines.front())) {
    return false;
  }
  const auto header = std::ranges::find_if(lines, is_header);
  // A header occurs once, while a PBS node file repeats its hosts, even one called "node".
  const bool has_header = lines.size() > 1 && header != lines.end() &&
                          (is_sheet || header == lines.begin()) &&
                          std::ranges::count(lines, *header) == 1;
  return has_header || std::ranges::any_of(lines, has_cells);
}

/// Tells whether the first line of a list of hosts may be an unrecognised header.
bool may_have_header(const std::vector<std::string>& lines, const std::string& extension) {
  const auto has_digit = [](const std::string& line) {
    return line.find_first_of("0123456789") != std::string::npos;
  };
  return lines.size() > 1 && !has_digit(lines.front()) && !is_sinfo_header(lines.front()) &&
         split_words(lines.front()).size() == 1 &&
         std::all_of(lines.begin() + 1, lines.end(), has_digit) &&
         (is_among(extension, ".csv .tsv") || lower_case(lines.front()) != lines.front());
}

/// Refuses pbsnodes and sinfo reports by name, which is clearer than a hostfile syntax error.
void refuse_node_reports(const std::vector<std::string>& lines, std::string_view file_name) {
  const auto is_from_pbsnodes = [](const std::string& line) {
    return line.starts_with("state = ") || line.starts_with("Mom = ") ||
           line.starts_with("ntype = ");
  };
  if (std::ranges::any_of(lines, is_from_pbsnodes)) {
    throw InputError(fmt::format(
        "{}: the output of pbsnodes is not read; give a job's $PBS_NODEFILE, or a CSV with a "
        "header such as node,speed,memory",
        file_name));
  }
  const auto is_from_sinfo = [](const std::string& line) {
    const std::vector<std::string_view> words = split_words(line);
    return words.size() > 1 && !has_cells(line) && std::ranges::any_of(words, is_sinfo_header);
  };
  if (std::ranges::any_of(lines, is_from_sinfo)) {
    throw InputError(fmt::format(
        "{}: a table from sinfo is not read; give the output of 'scontrol show nodes', or of "
        "'sinfo -o %N'",
        file_name));
  }
}

/// Refuses two spellings of one host, which `apart` constraints would treat as two hosts.
void refuse_lookalike_hosts(const std::vector<Node>& nodes, std::string_view file_name) {
  NameMap<std::string_view> host_by_key;
  for (const Node& node : nodes) {
    const std::string_view first =
        host_by_key.try_emplace(lookalike_key(node.host), node.host).first->second;
    if (first != node.host && composed(first) != composed(node.host)) {
      throw InputError(
          fmt::format("{}: {} and {} may be one host or two; spell them alike, or give --literal",
                      file_name, in_quotes(first), in_quotes(node.host)));
    }
  }
}

Machine read_machine_file(const std::filesystem::path& path, ReadOptions options) {
  InputFile file = open_own_format(path, "node,speed,memory,gpus,host\n", options);
  const std::string file_name = file.name();
  const std::string extension = format_extension(file.path());
  const std::vector<std::string> lines = first_lines(file);
  refuse_node_reports(lines, file_name);
  auto* read = is_table(lines, extension) ? read_machine_csv : read_hostfile;
  if (read == read_hostfile && may_have_header(lines, extension) && !options.literal) {
    refuse_line(file_name, 1,
                in_quotes(lines.front()) +
                    " may be a host or a header; write 'node' for a header, or give --literal");
  }
  if (std::ranges::any_of(lines, starts_slurm_record)) {
    read = read_slurm_nodes;
  }
  // The last of the first lines may be cut short.
  const auto whole = std::span(lines).first(lines.size() - (lines.size() > 100 ? 1 : 0));
  std::vector<Node> nodes = !lines.empty() && std::ranges::all_of(whole, is_slot_counts)
                                ? parse_slot_counts(read_whole_text(std::move(file)), file_name)
                                : read(std::move(file), options);
  if (nodes.empty()) {
    throw InputError(
        fmt::format("{}: the file has no node that can take work; list one or more", file_name));
  }
  if (!options.literal) {
    refuse_lookalike_hosts(nodes, file_name);
  }
  return read == read_slurm_nodes ? MachineData::of_slurm_nodes(std::move(nodes))
                                  : Machine(std::move(nodes));
}

}  // namespace
}  // namespace detail

Machine read_machine(const std::filesystem::path& path, const ReadOptions& options) {
  std::error_code error;
  // A long host list can exceed the length limit for file names.
  const bool is_missing = std::filesystem::symlink_status(path, error).type() ==
                              std::filesystem::file_type::not_found ||
                          error == std::errc::filename_too_long;
  return is_missing && path != "-" && !path.empty() ? Machine(detail::read_host_list(path.native()))
                                                    : detail::read_machine_file(path, options);
}

}  // namespace kinplace
