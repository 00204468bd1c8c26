#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// What a file holds that its hierarchy does not, gathered for one warning.
class Unused {
 public:
  /// `kind` is a plural, such as "edge attributes", and `name` is the file's word for one of them.
  void add(std::string_view kind, std::string_view name = {});

  /// Such as "clusters; edge attributes 'color', 'label'". Empty if nothing was added.
  [[nodiscard]] std::string list() const;
  /// Warns where the options ask for it.
  void report(std::string_view file_name, const ReadOptions& options) const;

 private:
  std::map<std::string, std::set<std::string, std::less<>>, std::less<>> names_by_kind_;
};

}  // namespace kinplace::detail
