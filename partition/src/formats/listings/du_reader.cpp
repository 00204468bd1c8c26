#include "formats/listings/du_reader.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/entity_names.hpp"
#include "formats/listings/du_entries.hpp"
#include "formats/text/whole_text.hpp"
#include "formats/unused.hpp"
#include "formats/warnings.hpp"
#include "model/draft.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// A listing with NULs is no text, so its names stay the bytes that they are.
std::string read_listing(InputFile file, const ReadOptions& options) {
  return has_nul_ended_entries(file.start()) ? read_whole_bytes(file, '\0')
                                             : read_whole_text(std::move(file), options);
}

/// du prints a root as it was typed, so "src/" holds "src/a". "/" becomes empty.
std::string_view without_last_slashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

/// Indexes the paths, and keeps one of equal entries.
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

/// Whether any path has each length.
std::vector<bool> lengths_of(const NameList& paths) {
  std::vector<bool> lengths(max_id_size + 1);
  for (EntityIndex at = 0; at < paths.size(); ++at) {
    lengths[paths.name(at).size()] = true;
  }
  return lengths;
}

/// The nearest listed folder above `path`. `lengths` spares a deep one a search at every level.
EntityIndex find_parent(std::string_view path, const EntityNames& paths,
                        const std::vector<bool>& lengths) {
  path = without_last_slashes(path);
  for (std::size_t slash = path.rfind('/'); slash != std::string_view::npos;
       slash = path.rfind('/')) {
    // "../.." is not in "..".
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

/// Takes out the last entry that is named like the sum of `du -c`, which sorting may have moved.
std::optional<DuEntry> take_possible_total(std::vector<DuEntry>& entries) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [](const DuEntry& entry) {
    return is_among(entry.path, "total totale totaal totalt insgesamt");
  });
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

/// The sum of the entries in each entry, and last that of the roots.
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
  std::vector<const DuEntry*> too_small;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const double own = entries[at].size - sums[at].size;
    sizes.push_back(std::max(own, 0.0));
    if (own < -sums[at].rounding) {
      too_small.push_back(&entries[at]);
    }
  }
  if (!too_small.empty()) {
    warn(options, fmt::format("{}{}{} is smaller than what it holds, so its weight is 0; list it "
                              "in one run of du -a, without -S",
                              locate(file_name, too_small[0]->line), in_quotes(too_small[0]->path),
                              and_more(std::ssize(too_small))));
  }
  return sizes;
}

HierarchyDraft draft_listing(std::vector<DuEntry>& entries, std::string_view file_name,
                             const ReadOptions& options) {
  const std::optional<DuEntry> total = take_possible_total(entries);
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
  if (total && paths.find(total->path) == not_found &&
      std::abs(total->size - sums.back().size) >= std::max(total->rounding, sums.back().rounding)) {
    draft.names.push_back(total->path);  // a file of that name, after all
    draft.weights.push_back(total->size);
  }
  return draft;
}

}  // namespace

Hierarchy read_du_listing(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  const std::string text = read_listing(std::move(file), options);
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
