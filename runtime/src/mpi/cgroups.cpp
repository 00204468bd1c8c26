#include "mpi/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

using std::filesystem::path;

bool lists_controller(std::string_view list, std::string_view controller) {
  return std::ranges::count(split(list, ","), controller) > 0;
}

/// Finds this process's cgroup in lines of NUMBER:CONTROLLERS:GROUP. Version 2 has no controllers.
std::optional<path> own_cgroup(const path& root, std::string_view controller) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string list;
  for (std::string group; std::getline(file, group, ':') && std::getline(file, list, ':') &&
                          std::getline(file, group);) {
    if (controller.empty() ? list.empty() : lists_controller(list, controller)) {
      return group;
    }
  }
  return std::nullopt;
}

/// Adds the folders from cgroup `top`, which is mounted at `folder`, down to `group`. In a
/// container, `top` is not the host's root cgroup.
void add_cgroup_chain(path folder, const path& top, const path& group, std::vector<path>& folders) {
  folders.push_back(folder);
  for (const path& step : group.lexically_relative(top)) {
    if (step == "." || step == "..") {
      return;
    }
    folders.push_back(folder /= step);
  }
}

}  // namespace

std::vector<path> cgroup_folders(std::string_view controller, const path& root) {
  std::vector<path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  // A line is: ID PARENT DEVICE TOP FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS
  for (std::string line; std::getline(mounts, line);) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 10) {
      continue;
    }
    const std::string_view type = words[words.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists_controller(words.back(), controller))) {
      continue;
    }
    if (const std::optional<path> group = own_cgroup(root, type == "cgroup2" ? "" : controller)) {
      add_cgroup_chain(root / path(words[4]).relative_path(), words[3], *group, folders);
    }
  }
  return folders;
}

}  // namespace kinplace::detail
