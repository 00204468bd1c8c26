#include "formats/writers/document.hpp"

#include <algorithm>

#include <kinplace/partition/score.hpp>

#include "partition/hierarchy_data.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

std::string Loss::describe() const {
  return what + ", as of " + in_quotes(example) + and_more(count);
}

void Document::append(std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    text += part;
  }
}

void Document::lose(std::string_view what, std::string_view example, std::string_view instead) {
  const auto known = std::ranges::find(losses, what, &Loss::what);
  if (known == losses.end()) {
    losses.push_back({std::string(what), std::string(instead), std::string(example), 1});
  } else {
    ++known->count;
  }
}

void lose_further_weights(const Hierarchy& hierarchy, Document& document) {
  for (int which = 1; which < hierarchy.weight_count(); ++which) {
    document.lose("weights after the first", hierarchy.weight_name(which));
  }
}

std::string family_weight_text(const HierarchyData& data, FamilyIndex family) {
  return Decimal{data.family_weights[family], data.family_weight_places}.to_string();
}

}  // namespace kinplace::detail
