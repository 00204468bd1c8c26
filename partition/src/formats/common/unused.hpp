#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Collects the kinds of content in a file that its hierarchy does not keep, for one warning.
class Unused {
 public:
  /// Notes an item. `kind` is a plural, such as "edge attributes", and `name` is the item's name.
  void add(std::string_view kind, std::string_view name = {});

  /// Returns a list such as "clusters; edge attributes 'color', 'label'", or "" if there is none.
  [[nodiscard]] std::string list() const;
  /// Issues the warning if ReadOptions::name_unused is set.
  void report(std::string_view file_name, const ReadOptions& options) const;

 private:
  std::map<std::string, std::set<std::string, std::less<>>, std::less<>> names_by_kind_;
};

}  // namespace kinplace::detail
