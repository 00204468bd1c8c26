#include "formats/dagman/dag_size.hpp"

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/dag.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// The size of a DAG file with all its splices and includes expanded.
struct DagSize {
  double bytes = 0;
  double commands = 0;
  double includes = 0;
};

/// The file and directory that a SPLICE or INCLUDE line names.
struct DagReference {
  std::string file{};
  std::string directory{};
  /// The bytes that a splice adds to the name and the directory of each of its jobs.
  double prefix = 0;
};

bool may_describe(DagVerb verb) {
  return verb == DagVerb::job || verb == DagVerb::subdag || verb == DagVerb::final ||
         verb == DagVerb::provisioner || verb == DagVerb::service ||
         verb == DagVerb::submit_description;
}

/// Reads a command and any inline description. Returns what it splices or includes, if anything.
std::optional<DagReference> take_reference(DagLines& lines) {
  const DagVerb verb = lines.verb();
  if (verb == DagVerb::include) {
    return DagReference{.file = lines.word()};
  }
  if (verb == DagVerb::subdag) {
    lines.word();
  }
  const std::string name = lines.word();
  DagReference reference{.file = lines.word()};
  if (verb != DagVerb::splice) {
    if (may_describe(verb) && opens_inline_description(reference.file)) {
      lines.inline_description(reference.file);
    }
    return std::nullopt;
  }
  for (std::string word = lines.word(); !word.empty() && word[0] != '#'; word = lines.word()) {
    reference.directory = lower_case(word) == "dir" ? lines.word() : reference.directory;
  }
  reference.prefix = static_cast<double>(name.size() + reference.directory.size() + 1);
  return reference;
}

class DagMeasurer {
 public:
  DagMeasurer(DagLines lines, std::filesystem::path base_folder, std::string encoding)
      : home_(std::move(base_folder)), encoding_(std::move(encoding)) {
    open(std::move(lines), {}, &sizes_[{}], 0);
    given_ = open_.back().size->bytes;
  }

  void measure() {
    while (true) {
      if (open_.back().lines.next()) {
        ++open_.back().size->commands;
        if (const std::optional<DagReference> reference = take_reference(open_.back().lines)) {
          follow(*reference);
        }
      } else if (open_.size() > 1) {
        const Open done = std::move(open_.back());
        open_.pop_back();
        add(*done.size, done.prefix);
      } else {
        return;
      }
    }
  }

 private:
  struct Open {
    DagLines lines;
    std::filesystem::path directory;
    DagSize* size;
    double prefix;
  };

  void open(DagLines lines, std::filesystem::path directory, DagSize* size, double prefix) {
    size->bytes = static_cast<double>(lines.text_size());
    open_.push_back({std::move(lines), std::move(directory), size, prefix});
  }

  void follow(const DagReference& reference) {
    const std::filesystem::path directory = open_.back().directory / reference.directory;
    const std::filesystem::path named = directory / reference.file;
    const std::filesystem::path path = folder_with(named, home_) / named;
    std::error_code error;
    const std::filesystem::path identity = std::filesystem::canonical(path, error);
    // Pipes are skipped, because they can be read only once.
    if (open_.size() > max_include_depth || !std::filesystem::is_regular_file(identity, error)) {
      return;
    }
    // The directory affects which files this one names. All missing directories share one key.
    const std::filesystem::path place = folder_with(directory, home_) / directory / ".";
    const auto [size, is_new] =
        sizes_.try_emplace({identity, std::filesystem::canonical(place, error)});
    if (!is_new) {
      add(size->second, reference.prefix);
    } else if (std::optional<DagLines> lines = read(path)) {
      given_ += seen_.insert(identity).second ? static_cast<double>(lines->text_size()) : 0;
      open(std::move(*lines), directory, &size->second, reference.prefix);
    }
  }

  [[nodiscard]] std::optional<DagLines> read(const std::filesystem::path& path) const {
    try {
      InputFile file(path == "-" ? "./-" : path, {.encoding = encoding_});
      std::string name = file.name();
      return DagLines(read_whole_bytes(std::move(file)), std::move(name));
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void add(DagSize inner, double prefix) {
    DagSize& size = *open_.back().size;
    size.bytes += inner.bytes + inner.commands * prefix;
    size.commands += inner.commands;
    size.includes += inner.includes + 1;
    if (size.includes > max_includes) {
      open_.back().lines.fail(too_many_includes());
    }
    if (!max_written_out.allows(size.bytes, given_)) {
      open_.back().lines.fail(
          fmt::format("with its splices and includes in place, the DAG has {}; flatten it",
                      past(max_written_out)));
    }
  }

  std::filesystem::path home_;
  std::string encoding_;
  std::vector<Open> open_;
  /// The sizes measured so far, keyed by canonical file and directory.
  std::map<std::pair<std::filesystem::path, std::filesystem::path>, DagSize> sizes_;
  /// The distinct files read so far. `given_` is their total size in bytes.
  std::set<std::filesystem::path> seen_;
  double given_ = 0;
};

}  // namespace

std::string too_many_includes() {
  return fmt::format("the DAG splices or includes over {} times; flatten it", max_includes);
}

void require_bounded_dag(DagLines lines, const std::filesystem::path& base_folder,
                         const std::string& encoding) {
  DagMeasurer(std::move(lines), base_folder, encoding).measure();
}

}  // namespace kinplace::detail
