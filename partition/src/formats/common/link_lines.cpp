#include "formats/common/link_lines.hpp"

#include <utility>

#include "partition/text/messages.hpp"

namespace kinplace::detail {

std::int32_t LinkLines::add_file(std::string name) {
  files_.push_back(std::move(name));
  return static_cast<std::int32_t>(files_.size() - 1);
}

void LinkLines::add(std::span<const EntityIndex> parents, std::span<const EntityIndex> children,
                    std::int64_t line, std::int32_t file) {
  links_.add(parents, children, files_[file], line);
  origins_.push_back({file, line});
}

bool LinkLines::has_loop() const {
  bool found = false;
  links_.for_each([&](std::size_t, EntityIndex parent, EntityIndex child) {
    found = found || parent == child;
  });
  return found;
}

Hierarchy LinkLines::assemble_with(HierarchyDraft draft) && {
  draft.link_parents.reserve(links_.pair_count());
  draft.link_children.reserve(links_.pair_count());
  links_.for_each([&](std::size_t, EntityIndex parent, EntityIndex child) {
    draft.link_parents.push_back(parent);
    draft.link_children.push_back(child);
  });
  return assemble(std::move(draft), [this](std::size_t link) {
    const Origin& origin = origins_[links_.statement_of(static_cast<std::int64_t>(link))];
    // The message says which way its arrows point, since the file's own point the other way.
    return locate(files_[origin.file], origin.line) + "a cycle, shown from child to parent: ";
  });
}

}  // namespace kinplace::detail
