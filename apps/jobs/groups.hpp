#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/constraints.hpp>

namespace kinplace::app {

using Groups = std::map<std::string, std::vector<EntityIndex>>;

/// Returns the jobs that have each label of one kind, such as &Constraints::apart.
[[nodiscard]] inline Groups groups_of(std::span<const EntityConstraints> list,
                                      std::vector<std::string> Constraints::* kind) {
  Groups groups;
  for (const auto& [job, constraints] : list) {
    for (const std::string& label : constraints.*kind) {
      groups[label].push_back(job);
    }
  }
  return groups;
}

}  // namespace kinplace::app
