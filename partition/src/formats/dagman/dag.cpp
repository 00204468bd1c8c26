#include "partition/dag.hpp"

#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/dagman/dag_size.hpp"
#include "formats/dagman/dag_wiring.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

namespace fs = std::filesystem;

struct OpenFile {
  DagLines lines;
  std::int32_t number = 0;
  /// The canonical path, which detects a file that includes itself. It is empty for a pipe.
  fs::path identity{};
  /// The joined DIR options of the splices around the file.
  fs::path directory{};
  /// False for an included file, which shares the job names of the file that includes it.
  bool has_own_names = true;
};

fs::path below(const fs::path& directory, const std::string& more) {
  return more.empty() ? directory : directory / more;
}

fs::path identity_of(const fs::path& path) {
  std::error_code error;
  return path == "-" ? fs::path() : fs::canonical(path, error);
}

class DagParser {
 public:
  DagParser(InputFile file, const ReadOptions& options, DagDraft& dag)
      : options_(options), dag_(dag), wiring_(dag) {
    push(std::move(file), {}, true);
  }

  void parse() {
    while (!files_.empty()) {
      if (lines().next()) {
        read_command();
        continue;
      }
      if (files_.back().has_own_names) {
        wiring_.close();
      }
      files_.pop_back();
    }
  }

 private:
  DagLines& lines() { return files_.back().lines; }

  void read_command() {
    switch (const DagVerb verb = lines().verb()) {
      case DagVerb::unknown:
        lines().fail(fmt::format("{} is no DAGMan command; correct it, or make it a # comment",
                                 in_quotes(lines().keyword())));
      case DagVerb::other:
        return read_statement();
      case DagVerb::submit_description:
        return read_description();
      case DagVerb::splice:
        return read_splice();
      case DagVerb::include:
        return read_include();
      case DagVerb::parent:
        return read_parents();
      case DagVerb::connect:
      case DagVerb::pin_in:
      case DagVerb::pin_out:
        return read_connection(verb);
      default:
        return read_job(verb);
    }
  }

  void expect(std::string_view keyword) {
    if (lower_case(lines().word()) != lower_case(keyword)) {
      lines().fail(fmt::format("{} must follow {}", keyword, abridged(lines().keyword())));
    }
  }

  /// Reports a file of the workflow to ReadOptions::on_input, though it is not opened here.
  void note_input(const fs::path& named) const {
    if (options_.on_input) {
      options_.on_input(folder_with(named, dag_.base_folder) / named);
    }
  }

  void read_statement() {
    dag_.unused.add("commands", lower_case(lines().keyword()));
    dag_.statements.push_back({.keyword = lines().plain_keyword(),
                               .rest = std::string(lines().rest()),
                               .scope = wiring_.scope(),
                               .file = files_.back().number,
                               .line = lines().line()});
    if (lines().plain_keyword() == "config") {
      note_input(files_.back().directory / lines().word());
    }
  }

  /// Reads the options DIR, NOOP and DONE, sets the last two on any `job`, and returns the DIR.
  fs::path read_options(DagJob* job = nullptr) {
    std::string directory;
    for (std::string option = lines().word(); !option.empty() && !option.starts_with('#');
         option = lines().word()) {
      if (lower_case(option) == "dir") {
        directory = lines().required_word("a directory");
      } else if (is_among(lower_case(option), "noop done")) {
        dag_.unused.add("marks", lower_case(option));
        if (job != nullptr) {
          (lower_case(option) == "noop" ? job->is_noop : job->is_done) = true;
        }
      } else {
        lines().fail(fmt::format("{} is not DIR, NOOP or DONE; a path with spaces goes in quotes",
                                 in_quotes(option)));
      }
    }
    return below(files_.back().directory, directory);
  }

  [[noreturn]] void refuse_second(std::string_view name) {
    lines().fail(fmt::format("a second job or splice is named {}; make the names distinct",
                             in_quotes(name)));
  }

  void require_short(const std::string& name) {
    require_short_id(wiring_.scope() + name, dag_.links.file_name(files_.back().number),
                     lines().line());
  }

  void read_job(DagVerb kind) {
    if (kind == DagVerb::subdag) {
      expect("EXTERNAL");
    }
    const std::string name = lines().required_word("the job's name");
    DagJob job{.name = name, .kind = kind, .file = lines().required_word("the job's file")};
    if (opens_inline_description(job.file)) {
      job.description = lines().inline_description(std::exchange(job.file, {}));
    }
    require_short(name);
    job.directory = read_options(&job).native();
    if (!job.file.empty()) {
      note_input(fs::path(job.directory) / job.file);
    }
    if (!wiring_.add_job(std::move(job))) {
      refuse_second(name);
    }
  }

  void read_description() {
    const std::string name = lines().required_word("the description's name");
    const std::string opening = lines().word();
    if (!opens_inline_description(opening)) {
      lines().fail("a description starts with { or @=TAG after its name");
    }
    dag_.descriptions[wiring_.scope() + name] = lines().inline_description(opening);
  }

  void read_splice() {
    const std::string name = lines().required_word("the splice's name");
    const std::string file = lines().required_word("the splice's file");
    const fs::path directory = read_options();
    require_short(name);
    if (!wiring_.open_splice(name)) {
      refuse_second(name);
    }
    push(open(directory / file), directory, true);
  }

  void read_include() {
    const std::string file = lines().required_word("a file");
    lines().require_end();
    push(open(files_.back().directory / file), files_.back().directory, false);
  }

  Wire new_wire(DagVerb verb) {
    return {.verb = verb, .file = files_.back().number, .line = lines().line()};
  }

  void read_parents() {
    if (lower_case(lines().keyword()) == "weak") {
      expect("PARENT");
      dag_.unused.add("marks", "weak");
      dag_.has_weak_links = true;
    }
    Wire wire = new_wire(DagVerb::parent);
    std::vector<std::string>* side = &wire.from;
    for (std::string name = lines().word(); !name.empty() && name != "#"; name = lines().word()) {
      if (lower_case(name) == "child") {
        side = &wire.to;
      } else {
        side->push_back(std::move(name));
      }
    }
    if (wire.from.empty() || wire.to.empty()) {
      lines().fail("this line needs jobs on both sides, as in PARENT a b CHILD c");
    }
    wiring_.add_wire(std::move(wire));
  }

  void read_connection(DagVerb verb) {
    Wire wire = new_wire(verb);
    wire.from = {lines().required_word("a name")};
    if (verb == DagVerb::connect) {
      wire.to = {lines().required_word("the second splice")};
    } else {
      wire.pin = parse_whole_number(lines().word()).value_or(0);
      if (wire.pin == 0) {
        lines().fail("a pin's number must follow its job, and be 1 or more");
      }
    }
    lines().require_end();
    wiring_.add_wire(std::move(wire));
  }

  InputFile open(const fs::path& named) {
    const fs::path path = folder_with(named, dag_.base_folder) / named;
    require_not_open(path);
    if (files_.size() > max_include_depth) {
      lines().fail(fmt::format("splices and includes are nested over {} deep; flatten the DAG",
                               max_include_depth));
    }
    if (!std::exchange(is_measured_, true)) {
      require_bounded_dag(lines().from_start(), dag_.base_folder, options_.encoding);
    }
    try {
      return InputFile(path == "-" ? "./-" : path, options_);
    } catch (const InputError& failure) {
      lines().fail(failure.what());
    }
  }

  void require_not_open(const fs::path& path) {
    const fs::path identity = identity_of(path);
    std::string chain;
    for (const OpenFile& file : files_) {
      if (!chain.empty() || (!identity.empty() && file.identity == identity)) {
        chain += dag_.links.file_name(file.number) + " -> ";
      }
    }
    if (!chain.empty()) {
      lines().fail(fmt::format("the file is spliced or included within itself: {}{}; remove one",
                               chain, printable(path.native())));
    }
  }

  void push(InputFile file, fs::path directory, bool has_own_names) {
    const std::int32_t number = dag_.links.add_file(dag_.files.emplace_back(file.name()));
    if (number > max_includes) {  // require_bounded_dag cannot count what comes through pipes
      lines().fail(too_many_includes());
    }
    fs::path identity = identity_of(file.path());
    files_.push_back({DagLines(read_whole_bytes(std::move(file)), dag_.links.file_name(number)),
                      number, std::move(identity), std::move(directory), has_own_names});
  }

  const ReadOptions& options_;
  DagDraft& dag_;
  DagWiring wiring_;
  std::vector<OpenFile> files_;
  bool is_measured_ = false;
};

Hierarchy hierarchy_of(DagDraft& dag, const ReadOptions& options) {
  const std::string file_name = dag.links.file_name(0);
  if (dag.jobs.empty()) {
    throw InputError(file_name + ": the DAG has no jobs");
  }
  HierarchyDraft draft;
  for (const DagJob& job : dag.jobs) {
    draft.names.push_back(job.name);
    dag.unused.add(job.kind == DagVerb::subdag ? "subdag files" : "submit descriptions");
    if (!job.directory.empty()) {
      dag.unused.add("directories");
    }
    if (!job.takes_links()) {
      dag.unused.add("FINAL, PROVISIONER and SERVICE roles");
    }
  }
  draft.weights.assign(dag.jobs.size(), 1);
  Hierarchy hierarchy = std::move(dag.links).assemble_with(std::move(draft));
  dag.unused.report(file_name, options);
  return hierarchy;
}

}  // namespace

fs::path folder_with(const fs::path& named, const fs::path& base_folder) {
  std::error_code error;
  return !fs::exists(base_folder / named, error) && fs::exists(named, error) ? fs::path()
                                                                             : base_folder;
}

Dag read_dag(InputFile file, const ReadOptions& options,
             const std::optional<fs::path>& base_folder) {
  DagDraft dag;
  dag.base_folder = base_folder.value_or(file.path().parent_path());
  DagParser(std::move(file), options, dag).parse();
  dag.hierarchy = hierarchy_of(dag, options);
  return std::move(static_cast<Dag&>(dag));
}

Hierarchy read_dagman(InputFile file, const ReadOptions& options) {
  return *read_dag(std::move(file), options).hierarchy;
}

}  // namespace kinplace::detail
