#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/entity_names.hpp"
#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/unused.hpp"
#include "formats/du/du_entries.hpp"
#include "model/draft.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// Strips trailing slashes, since du prints a root as typed ("src/" above "src/a"). "/" gives "".
std::string_view without_last_slashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

/// Indexes the paths and drops repeated entries, which must have equal sizes.
EntityNames index_paths(std::vector<DuEntry>& entries, std::string_view file_name) {
  EntityNames paths;
  EntityIndex kept = 0;
  for (const DuEntry& entry : entries) {
    if (paths.add(without_last_slashes(entry.path))) {
      entries[kept++] = entry;
      continue;
    }
    const DuEntry& first = entries[paths.find(without_last_slashes(entry.path))];
    if (first.size != entry.size) {
      refuse_line(file_name, entry.line,
                  fmt::format("{} has another size on line {}; list each path once",
                              in_quotes(entry.path), first.line));
    }
  }
  entries.resize(kept);
  return paths;
}

/// Returns, for each length, whether some path has it.
std::vector<bool> lengths_of(const NameList& paths) {
  std::vector<bool> lengths(max_id_size + 1);
  for (EntityIndex at = 0; at < paths.size(); ++at) {
    lengths[paths.name(at).size()] = true;
  }
  return lengths;
}

/// Returns the nearest listed folder above `path`. `lengths` saves a lookup at most levels.
EntityIndex find_parent(std::string_view path, const EntityNames& paths,
                        const std::vector<bool>& lengths) {
  path = without_last_slashes(path);
  for (std::size_t slash = path.rfind('/'); slash != std::string_view::npos;
       slash = path.rfind('/')) {
    // "../.." is not inside "..".
    if (path.substr(slash) == "/..") {
      break;
    }
    path = without_last_slashes(path.substr(0, slash));
    if (const EntityIndex parent = lengths[path.size()] ? paths.find(path) : not_found;
        parent != not_found) {
      return parent;
    }
  }
  return no_parent;
}

/// Removes and returns the last entry "total", as `du -c` prints. Sorting may have moved it.
std::optional<DuEntry> take_possible_total(std::vector<DuEntry>& entries) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [](const DuEntry& entry) { return entry.path == "total"; });
  if (found == entries.rend() || entries.size() == 1) {
    return std::nullopt;
  }
  const DuEntry total = *found;
  const std::string inside = std::string(total.path) + '/';
  const auto is_same = [&](const DuEntry& entry) { return entry.path == total.path; };
  const auto is_inside = [&](const DuEntry& entry) { return entry.path.starts_with(inside); };
  if (std::ranges::count_if(entries, is_same) == 1 && std::ranges::any_of(entries, is_inside)) {
    return std::nullopt;
  }
  entries.erase(std::prev(found.base()));
  return total;
}

/// Sums of sizes, and of how far they may have been rounded up.
struct Sum {
  double size = 0;
  double rounding = 0;
};

/// Returns the sum over each entry's children, followed by the sum over the roots.
std::vector<Sum> sum_by_parent(const std::vector<DuEntry>& entries,
                               const std::vector<EntityIndex>& parents) {
  std::vector<Sum> sums(entries.size() + 1);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    Sum& sum = parents[at] == no_parent ? sums.back() : sums[parents[at]];
    sum.size += entries[at].size;
    sum.rounding += entries[at].rounding;
  }
  return sums;
}

std::vector<double> own_sizes(const std::vector<DuEntry>& entries, const std::vector<Sum>& sums,
                              std::string_view file_name, const ReadOptions& options) {
  std::vector<double> sizes;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const double own = entries[at].size - sums[at].size;
    if (own < -sums[at].rounding && options.literal) {  // du -S leaves out subfolders
      sizes.resize(entries.size());
      std::ranges::transform(entries, sizes.begin(), &DuEntry::size);
      break;
    }
    if (own < -sums[at].rounding && entries[at].size > 0) {
      refuse_line(file_name, entries[at].line,
                  in_quotes(entries[at].path) +
                      " is smaller than what it holds; list it in one run of du, or give "
                      "--literal if each size leaves out what is listed below it");
    }
    sizes.push_back(std::max(own, 0.0));
  }
  return sizes;
}

/// Refuses a last line that may be the total of `du -c` in another language, judging by its size.
void refuse_other_total(const std::vector<DuEntry>& entries, const std::vector<Sum>& sums,
                        std::string_view file_name) {
  const DuEntry& last = entries.back();
  const auto is_path = [](const DuEntry& entry) {
    return entry.path.find('/') != std::string_view::npos;
  };
  if (!is_path(last) && sums[entries.size() - 1].rounding == 0 &&
      std::ranges::any_of(entries, is_path) && 2 * last.size == sums.back().size) {
    refuse_line(file_name, last.line,
                in_quotes(last.path) +
                    " may be a file, or the total of du -c; leave out -c, or give --literal");
  }
}

HierarchyDraft draft_listing(std::vector<DuEntry>& entries, std::string_view file_name,
                             const ReadOptions& options) {
  const std::optional<DuEntry> total =
      options.literal ? std::nullopt : take_possible_total(entries);
  const EntityNames paths = index_paths(entries, file_name);
  const std::vector<bool> lengths = lengths_of(paths.list());
  HierarchyDraft draft;
  for (const DuEntry& entry : entries) {
    draft.link_children.push_back(draft.names.size());
    draft.link_parents.push_back(find_parent(entry.path, paths, lengths));
    draft.names.push_back(entry.path);
  }
  const std::vector<Sum> sums = sum_by_parent(entries, draft.link_parents);
  draft.weights = own_sizes(entries, sums, file_name, options);
  if (!total && !options.literal) {
    refuse_other_total(entries, sums, file_name);
  }
  if (total && paths.find(total->path) == not_found &&
      std::abs(total->size - sums.back().size) >= std::max(total->rounding, sums.back().rounding)) {
    draft.names.push_back(total->path);  // the sizes show that "total" is a real file
    draft.weights.push_back(total->size);
  }
  return draft;
}

}  // namespace

Hierarchy read_du_listing(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  const TextUnit unit = has_nul_ended_entries(file.start()) ? TextUnit::entry : TextUnit::line;
  const std::string text = read_whole_bytes(std::move(file), unit);
  DuEntries listing = parse_du_entries(text, file_name);
  if (listing.entries.empty()) {
    throw InputError(file_name + ": the listing is empty");
  }
  if (listing.has_units) {
    warn(options, file_name +
                      ": the sizes are rounded to their units, so the weights (in bytes) are "
                      "rough; du -ak or -ab gives exact ones");
  }
  if (listing.has_times) {
    Unused unused;
    unused.add("times");
    unused.report(file_name, options);
  }
  return assemble(draft_listing(listing.entries, file_name, options));
}

}  // namespace kinplace::detail
