#include "fuzz/parsers.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <kinplace/partition.hpp>

#include "checkpoint/format.hpp"
#include "formats/hierarchy_formats.hpp"
#include "formats/machines/host_list.hpp"
#include "jobs/run_jobs.hpp"
#include "jobs/workflows/workflow.hpp"
#include "linpack/hpl_format.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "rollup/matrix_csv.hpp"
#include "rollup/npy_file.hpp"
#include "rollup/values_csv.hpp"

namespace kinplace::test {
namespace {

using namespace app;

using Path = std::filesystem::path;

/// Returns the folder for the input, which also holds the files that a DAG may name.
const ScratchFolder& scratch() {
  static const ScratchFolder folder;
  [[maybe_unused]] static const std::array beside{
      folder.write("inner.dag", "JOB a job.sub\nJOB b job.sub\nPIN_IN a 1\nPIN_OUT b 1\n"),
      folder.write("job.sub", "executable = run\narguments = $(x) $(JOB)\nqueue\n")};
  return folder;
}

std::string bytes_of(const Path& file) {
  return scratch().read(file.filename().native());
}

/// Returns the hierarchy that fuzzed constraints, plans, values and journals refer to.
const Hierarchy& small_hierarchy() {
  static const Hierarchy hierarchy =
      read_hierarchy(scratch().write("small.csv", "id,parent\na,\nb,a\nc,a\né,b\n"));
  return hierarchy;
}

const Machine& small_machine() {
  static const Machine machine({{.name = "n/0", .host = "n"}, {.name = "n/1", .host = "n"}});
  return machine;
}

void require(bool holds, const char* claim) {
  if (!holds) {
    throw std::logic_error(std::string("it is false that ") + claim);
  }
}

/// Refuses a DAG that contains a '/', so that a mutated one cannot open files in other folders.
void refuse_paths(const Path& file, const ReadOptions& options) {
  if (detail::open_hierarchy(file, options).format.name == "dagman" &&
      bytes_of(file).find('/') != std::string::npos) {
    throw InputError("a path");
  }
}

/// Reads a hierarchy and checks its invariants. An empty `format` is detected from the content.
void read_as(const Path& file, const char* format) {
  refuse_paths(file, {.format = format});
  const Hierarchy hierarchy = read_hierarchy(
      file,
      {.on_warning = [](const auto&) {}, .threads = 1, .format = format, .name_unused = true});
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    require(!hierarchy.name(entity).empty() && hierarchy.weight(entity) >= 0,
            "entities have names and weights");
  }
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    const auto children = hierarchy.children(family);
    require(!children.empty() && children.front() >= 0 &&
                children.back() < hierarchy.entity_count() && std::ranges::is_sorted(children),
            "a family's children are entities, in order");
  }
}

void read_plans(const Path& file) {
  std::ignore = read_old_plan(file, small_hierarchy(), small_machine());
  std::ignore = read_plan(file, small_hierarchy(), small_machine());
}

void read_host_list(const Path& file) {
  const std::string list = bytes_of(file);
  require(std::ssize(detail::expand_host_list(list, "")) == detail::count_hosts(list, ""),
          "a host list is as long as its count");
  std::ignore = detail::count_slots(list, "");
}

void make_commands(const Workflow& workflow) {
  for (EntityIndex job = 0; job < std::min(workflow.hierarchy.entity_count(), 100); ++job) {
    std::ignore = shell_line(*workflow.source, {.job = job});
  }
}

void read_jobs(const Path& file) {
  refuse_paths(file, {});
  make_commands(read_workflow(file, {.threads = 1}));
}

void read_array(const Path& file) {
  const std::string values = bytes_of(file);
  // Replace any @FILE with the scratch file, so that no other file is opened.
  make_commands(array_workflow(values.starts_with('@') ? "@" + file.native() : values, {"a{}"}));
}

void read_values(const Path& file) {
  detail::SharedFile whole{detail::InputFile(file)};
  std::ignore = detail::parse_values(whole, small_hierarchy(), {}, Over::children);
}

void read_npy(const Path& file) {
  const detail::NpyFile array(file);
  if (!array.shape().empty() && array.shape().size() <= 3 && array.shape()[0] > 0) {
    std::ignore = array.read_all();
  }
}

/// Decodes a checkpoint with its checksums recomputed, or no mutation would get past them.
void read_checkpoint(const Path& file) {
  namespace format = detail::checkpoint;
  const std::string bytes = bytes_of(file);
  format::Header header;
  std::memcpy(static_cast<void*>(&header), bytes.data(), std::min(bytes.size(), sizeof header));
  const std::string_view directory = std::string_view(bytes).substr(
      std::clamp<Index>(header.directory_start, 0, std::ssize(bytes)));
  header = format::make_header(header.entity_count, header.directory_start, directory);
  try {
    header = format::decode_header({reinterpret_cast<const char*>(&header), sizeof header},
                                   std::ssize(bytes));
    for (const format::Entry& entry : format::decode_directory(header, directory)) {
      require(entry.start <= entry.end(header.entity_count) &&
                  entry.end(header.entity_count) <= header.directory_start,
              "sections lie within the file");
    }
    std::ignore = format::decode_header(bytes, std::ssize(bytes));
  } catch (const format::Refusal& refusal) {
    throw InputError(refusal.what());
  }
}

constexpr auto table = std::to_array<Parser>({
    {"array", read_array},
    {"checkpoint", read_checkpoint},
    {"commands", [](const Path& in) { make_commands(read_command_list(in)); }},
    {"constraints", [](const Path& in) { std::ignore = read_constraints(in, small_hierarchy()); }},
    {"csv", [](const Path& in) { read_as(in, "csv"); }},
    {"dagman", [](const Path& in) { read_as(in, "dagman"); }},
    {"dot", [](const Path& in) { read_as(in, "dot"); }},
    {"du", [](const Path& in) { read_as(in, "du"); }},
    {"edges", [](const Path& in) { read_as(in, "edges"); }},
    {"graphml", [](const Path& in) { read_as(in, "graphml"); }},
    {"hmetis", [](const Path& in) { read_as(in, "hmetis"); }},
    {"host_list", read_host_list},
    {"hpl", [](const Path& in) { std::ignore = linpack::read_hpl_file(in); }},
    {"jobs", read_jobs},
    {"journal", [](const Path& in) { std::ignore = read_weights(in, small_hierarchy()); }},
    {"machine", [](const Path& in) { std::ignore = read_machine(in); }},
    {"matrix", [](const Path& in) { std::ignore = detail::read_matrix_csv(in, {}, {"a", "b"}); }},
    {"mesh", [](const Path& in) { read_as(in, "mesh"); }},
    {"metis", [](const Path& in) { read_as(in, "metis"); }},
    {"mtx", [](const Path& in) { read_as(in, "mtx"); }},
    {"ncbi", [](const Path& in) { read_as(in, "ncbi"); }},
    {"npy", read_npy},
    {"obo", [](const Path& in) { read_as(in, "obo"); }},
    {"partition", [](const Path& in) { read_plans(scratch().write("plan.part", bytes_of(in))); }},
    {"plan", read_plans},
    {"unnamed", [](const Path& in) { read_as(in, ""); }},
    {"values", read_values},
    {"wfformat", [](const Path& in) { read_as(in, "wfformat"); }},
});

}  // namespace

std::span<const Parser> parsers() {
  return table;
}

bool accepts(const Parser& parser, std::string_view bytes) {
  // Remove the file first, since some file systems flush one that is truncated and rewritten.
  std::filesystem::remove(scratch() / "input");
  try {
    parser.read(scratch().write("input", bytes));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace kinplace::test
