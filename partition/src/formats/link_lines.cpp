#include "formats/link_lines.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "formats/whole_text.hpp"

namespace kinplace::detail {

std::int32_t LinkLines::add_file(std::string name) {
  files_.push_back(std::move(name));
  return static_cast<std::int32_t>(files_.size() - 1);
}

void LinkLines::add(std::span<const EntityIndex> parents, std::span<const EntityIndex> children,
                    std::int64_t line, std::int32_t file) {
  require_room_for_pairs(parents_.size(), parents.size(), children.size(), files_[file], line);
  origins_.push_back({static_cast<std::int32_t>(parents_.size()), file, line});
  for (const EntityIndex parent : parents) {
    parents_.insert(parents_.end(), children.size(), parent);
    children_.insert(children_.end(), children.begin(), children.end());
  }
}

bool LinkLines::has_loop() const {
  return !std::ranges::equal(parents_, children_, std::not_equal_to{});
}

Hierarchy LinkLines::assemble_with(HierarchyDraft draft) && {
  draft.link_parents = std::move(parents_);
  draft.link_children = std::move(children_);
  return assemble(std::move(draft), [this](std::size_t link) {
    const Origin& origin = *std::prev(std::ranges::upper_bound(
        origins_, static_cast<std::int32_t>(link), {}, &Origin::first_link));
    // The file's own arrows point the other way.
    return locate(files_[origin.file], origin.line) + "a cycle, shown from child to parent: ";
  });
}

void require_room_for_pairs(std::size_t before, std::size_t first, std::size_t second,
                            std::string_view file_name, std::int64_t line) {
  constexpr std::size_t most = max_count / 2;
  if (before + first * second > most) {
    refuse_line(file_name, line,
                fmt::format("joining each of {} entities to each of {} makes over {} links in all; "
                            "put one entity between the two sides",
                            first, second, most));
  }
}

}  // namespace kinplace::detail
