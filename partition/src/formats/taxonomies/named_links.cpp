#include "formats/taxonomies/named_links.hpp"

#include <fmt/format.h>

#include "formats/common/entity_names.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

void NamedLinks::add_parent(std::string_view parent, std::int64_t line) {
  require_short_id(parent, file_name_, line);
  if (parents_.size() == max_rows) {
    refuse_line(file_name_, line, fmt::format("a file can have at most {} links", max_rows));
  }
  parents_.push_back(parent);
  link_records_.push_back(ids_.size());
  link_lines_.push_back(line);
}

void NamedLinks::add_alias(std::string_view alias) {
  record_of_alias_.try_emplace(std::string(alias), ids_.size());
}

void NamedLinks::set_caption(std::string caption) {
  captions_.resize(ids_.size() + 1);
  captions_.back() = std::move(caption);
}

void NamedLinks::end_record(std::string_view id, std::int64_t line) {
  require_short_id(id, file_name_, line);
  if (ids_.size() == max_rows) {
    refuse_line(file_name_, line, fmt::format("a file can have at most {} records", max_rows));
  }
  ids_.push_back(id);
}

void NamedLinks::require_single_parents(const HierarchyDraft& draft) const {
  std::vector<EntityIndex> first_link(draft.names.size(), not_found);
  for (EntityIndex link = 0; link < parents_.size(); ++link) {
    EntityIndex& first = first_link[draft.link_children[link]];
    first = first == not_found ? link : first;
    if (draft.link_parents[first] != draft.link_parents[link]) {
      refuse_line(
          file_name_, link_lines_[link],
          fmt::format("{} has another parent on line {}; keep one of the two lines",
                      in_quotes(draft.names.name(draft.link_children[link])), link_lines_[first]));
    }
  }
}

void NamedLinks::add_implied_parents(const std::vector<EntityIndex>& entity_of_record,
                                     const ReadOptions& options, HierarchyDraft& draft) const {
  EntityNames implied;
  std::int64_t first_line = 0;
  const EntityIndex defined = draft.names.size();
  for (EntityIndex link = 0; link < parents_.size(); ++link) {
    if (draft.link_parents[link] != not_found) {
      continue;
    }
    const std::string_view parent = parents_.name(link);
    const auto alias = record_of_alias_.find(std::string(parent));
    if (alias == record_of_alias_.end() && implied.add(parent)) {
      draft.names.push_back(parent);
      first_line = first_line == 0 ? link_lines_[link] : first_line;
    }
    draft.link_parents[link] = alias == record_of_alias_.end() ? defined + implied.find(parent)
                                                               : entity_of_record[alias->second];
  }
  draft.implied_count = implied.list().size();
  if (draft.implied_count > 0) {
    warn(options, fmt::format("{}adding the parent {}{}, which the file names but does not define",
                              locate(file_name_, first_line), in_quotes(implied.list().name(0)),
                              and_more(draft.implied_count)));
  }
}

Hierarchy NamedLinks::finish(const ReadOptions& options) && {
  HierarchyDraft draft;
  draft.names = std::move(ids_);
  std::vector<EntityIndex> entity_of_record;
  const NameIndex index(draft.names, entity_of_record, options.threads);
  draft.link_parents = index.find_all(parents_.span(), draft.names, options.threads);
  draft.link_children = std::move(link_records_);
  for (EntityIndex& child : draft.link_children) {
    child = entity_of_record[child];
  }
  add_implied_parents(entity_of_record, options, draft);
  if (is_tree_) {
    require_single_parents(draft);
  }
  draft.captions.resize(captions_.size());
  for (std::size_t record = 0; record < captions_.size(); ++record) {
    if (!captions_[record].empty()) {
      draft.captions[entity_of_record[record]] = std::move(captions_[record]);
    }
  }
  draft.weights.assign(draft.names.size(), 1);
  return assemble(std::move(draft),
                  [this](std::size_t link) { return locate(file_name_, link_lines_[link]); });
}

}  // namespace kinplace::detail
