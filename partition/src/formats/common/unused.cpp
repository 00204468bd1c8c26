#include "formats/common/unused.hpp"

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

void Unused::add(std::string_view kind, std::string_view name) {
  auto names = names_by_kind_.find(kind);
  if (names == names_by_kind_.end()) {
    names = names_by_kind_.try_emplace(std::string(kind)).first;
  }
  if (!name.empty() && !names->second.contains(name)) {
    names->second.emplace(name);
  }
}

std::string Unused::list() const {
  constexpr std::int64_t most_shown = 24;
  std::string text;
  for (const auto& [kind, names] : names_by_kind_) {
    text += (text.empty() ? "" : "; ") + kind;
    std::int64_t shown = 0;
    for (auto name = names.begin(); name != names.end() && shown < most_shown; ++name) {
      text += (shown++ == 0 ? " " : ", ") + in_quotes(*name);
    }
    text += and_more(std::ssize(names) - shown + 1);
  }
  return text;
}

void Unused::report(std::string_view file_name, const ReadOptions& options) const {
  if (options.name_unused && !names_by_kind_.empty()) {
    warn(options, fmt::format("{}: a hierarchy does not keep its {}", file_name, list()));
  }
}

}  // namespace kinplace::detail
