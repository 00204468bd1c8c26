#pragma once

#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <kinplace/partition.hpp>

namespace kinplace::test {

/// Returns the message of the InputError that `work` throws.
template <class Work>
std::string refusal_of(Work work) {
  try {
    static_cast<void>(work());
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

inline testing::AssertionResult mentions(const std::string& text,
                                         std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
    }
  }
  return testing::AssertionSuccess();
}

/// Describes a hierarchy in one line, entities then families: "a=1 b=2.5 c=1 | a:b,c | :a,c".
inline std::string outline(const Hierarchy& hierarchy) {
  std::ostringstream text;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    text << (entity == 0 ? "" : " ") << hierarchy.name(entity) << '=' << hierarchy.weight(entity);
  }
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    const auto parent = hierarchy.parent(family);
    text << " | " << (parent ? hierarchy.name(*parent) : "");
    char mark = ':';
    for (const EntityIndex child : hierarchy.children(family)) {
      text << mark << hierarchy.name(child);
      mark = ',';
    }
  }
  return text.str();
}

}  // namespace kinplace::test
