#include <functional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "export/dag_parts.hpp"
#include "export/quoting.hpp"
#include "partition/dag.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::app {
namespace {

namespace fs = std::filesystem;

/// Returns the comments and blank lines that `text` starts with.
std::string_view leading_comments(std::string_view text) {
  std::string_view rest = text;
  for (std::string_view after = rest; !after.empty(); rest = after) {
    const std::string_view line = trimmed(take_line(after));
    if (!line.empty() && !line.starts_with('#') && !line.starts_with("//")) {
      break;
    }
  }
  return text.substr(0, text.size() - rest.size());
}

fs::path joined(const fs::path& first, const fs::path& second) {
  return second.empty() ? first : first / second;
}

class DagCopier {
 public:
  DagCopier(const DagCopy& copy, const ExportRequest& request)
      : copy_(copy), request_(request), way_(relative_path(submit_folder(request), copy.origin)) {}

  Export copy() && {
    scopes_.emplace_back();
    open(request_.options.input);
    while (!scopes_.empty()) {
      if (scope().files.empty()) {
        close_scope();
      } else if (lines().next()) {
        copy_command();
      } else {
        keep();
        scope().files.pop_back();
      }
    }
    return std::move(result_);
  }

 private:
  struct File {
    DagLines lines;
    std::size_t copied = 0;
  };

  /// The top-level DAG or one splice, while it is being copied.
  struct Scope {
    std::string prefix{};
    /// The splice's folder, relative to DagCopy::origin.
    fs::path directory{};
    /// The text of the SPLICE command before and after its file name.
    std::string command_start{};
    std::string command_end{};
    /// The stack of open files: the scope's own, then those that it is including.
    std::vector<File> files{};
    std::string text{};
  };

  Scope& scope() { return scopes_.back(); }
  DagLines& lines() { return scope().files.back().lines; }
  /// Returns whether paths need rewriting. Those in a splice are relative to its rewritten DIR.
  [[nodiscard]] bool moves_paths() const { return scopes_.size() == 1 && !way_.empty(); }

  void open(const fs::path& path) {
    scope().files.push_back(
        {DagLines(read_whole_bytes(InputFile(path == "-" ? "./-" : path, request_.options.reading)),
                  path.native())});
  }

  void open_named(const std::string& file) {
    const fs::path named = scope().directory / file;
    open(folder_with(named, request_.jobs.dag->base_folder) / named);
  }

  /// Returns the source text that was read since the last call.
  std::string_view take_source() {
    File& file = scope().files.back();
    const std::string_view read = file.lines.text_read();
    return read.substr(std::exchange(file.copied, read.size()));
  }

  void keep() {
    const std::string_view source = take_source();
    scope().text.append(source).append(source.empty() || source.ends_with('\n') ? "" : "\n");
  }

  /// Writes `command` in place of the command that was just read, keeping its leading comments.
  void replace(std::string_view command) {
    scope().text.append(leading_comments(take_source())).append(command);
  }

  void copy_command() {
    switch (const DagVerb verb = lines().verb()) {
      case DagVerb::splice:
        return open_splice();
      case DagVerb::include: {
        const std::string file = lines().word();
        replace("");
        return open_named(file);
      }
      case DagVerb::submit_description:
        lines().word();
        lines().inline_description(lines().word());
        return keep();
      case DagVerb::job:
      case DagVerb::subdag:
      case DagVerb::final:
      case DagVerb::provisioner:
      case DagVerb::service:
        return copy_job(verb);
      default:
        const bool names_a_file =
            is_among(lines().plain_keyword(), "config dot jobstate_log node_status_file");
        return names_a_file && moves_paths() ? move_files() : keep();
    }
  }

  /// Reads the rest of a command, and returns its options with DIR rewritten for the submit folder.
  std::string moved_options(fs::path& directory) {
    std::string marks;
    for (std::string word = lines().word(); !word.empty() && !word.starts_with('#');
         word = lines().word()) {
      if (lower_case(word) == "dir") {
        directory = lines().word();
      } else {
        marks += " " + word;
      }
    }
    const fs::path moved = moves_paths() ? joined(way_, directory) : directory;
    return (moved.empty() ? "" : " DIR " + dag_word(moved.native())) + marks + "\n";
  }

  void copy_job(DagVerb verb) {
    const std::string keyword =
        lines().keyword() + (verb == DagVerb::subdag ? " " + lines().word() : "");
    const std::string name = lines().word();
    const std::string file = lines().word();
    const bool is_inline = opens_inline_description(file);
    const std::string description = is_inline ? lines().inline_description(file) : "";
    if (!moves_paths()) {
      return keep();
    }
    const std::string submit = is_inline
                                   ? fmt::format("{}\n{}{}", file, description,
                                                 file.starts_with('{') ? "}" : "@" + file.substr(2))
                                   : dag_word(file);
    fs::path directory;
    replace(fmt::format("{} {} {}{}", keyword, dag_word(name), submit, moved_options(directory)));
  }

  /// Rewrites a command's paths: its first argument, and the word after INCLUDE in a DOT command.
  void move_files() {
    std::string command = lines().keyword();
    bool is_file = true;
    for (std::string word = lines().word(); !word.empty() && !word.starts_with('#');
         word = lines().word()) {
      command += " " + dag_word(is_file ? (way_ / word).native() : word);
      is_file = !is_file && lower_case(word) == "include";
    }
    replace(command + "\n");
  }

  void open_splice() {
    const std::string name = lines().word();
    const std::string file = lines().word();
    fs::path directory;
    Scope splice{.prefix = scope().prefix + name + "+",
                 .command_start = fmt::format("{} {} ", lines().keyword(), dag_word(name)),
                 .command_end = moved_options(directory)};
    splice.directory = joined(scope().directory, directory);
    replace("");
    scopes_.push_back(std::move(splice));
    open_named(file);
  }

  void close_scope() {
    Scope closed = std::move(scope());
    scopes_.pop_back();
    if (const auto ending = copy_.endings.find(closed.prefix); ending != copy_.endings.end()) {
      closed.text += ending->second;
    }
    if (scopes_.empty()) {
      result_.text = std::move(closed.text);
      return;
    }
    // The file is named by a hash of its text, so an earlier export's splices are not overwritten.
    fs::path part = submit_folder(request_) / (request_.path.filename().native() + ".splices") /
                    fmt::format("{:016x}.dag", std::hash<std::string>{}(closed.text));
    const fs::path way = relative_path(joined(copy_.origin, closed.directory), part);
    scope().text += closed.command_start + dag_word(way.native()) + closed.command_end;
    result_.parts.emplace_back(std::move(part), std::move(closed.text));
  }

  const DagCopy& copy_;
  const ExportRequest& request_;
  /// The relative path from the submit folder to DagCopy::origin.
  fs::path way_;
  std::vector<Scope> scopes_;
  Export result_;
};

}  // namespace

Export copy_dag(const DagCopy& copy, const ExportRequest& request) {
  return DagCopier(copy, request).copy();
}

}  // namespace kinplace::app
