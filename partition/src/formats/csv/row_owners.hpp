#pragma once

#include <span>
#include <vector>

#include <fmt/format.h>

#include "partition/hierarchy_block.hpp"
#include "partition/tables/row_lines.hpp"

namespace kinplace::detail {

/// Brings each row of a file to the rank that holds its entity, where the rows of an entity can be
/// compared. The rows that a rank gets are in the order of the file.
class RowOwners {
 public:
  /// Collective. Takes the entity and the line of each row of this rank's part. All arguments must
  /// outlive this.
  RowOwners(const EntityBlocks& blocks, std::span<const EntityIndex> entities,
            const RowLines& lines)
      : delivery(blocks.peers, entities.size(),
                 [&](std::size_t row) { return blocks.owner(entities[row]); }),
        blocks_(blocks),
        first_(blocks.first()),
        entities_(entities),
        lines_(&lines),
        arrived_lines_(lines.file_name()) {
    if (delivery.moves()) {
      entities_ = arrived_entities_ = delivery.send(std::vector(entities.begin(), entities.end()));
      for (std::int64_t row = 0;
           const std::int64_t line : delivery.send(lines.all(std::ssize(entities)))) {
        arrived_lines_.add(row++, line);
      }
      lines_ = &arrived_lines_;
    }
  }
  RowOwners(const RowOwners&) = delete;
  RowOwners& operator=(const RowOwners&) = delete;

  /// These describe the rows that this rank gets. An entity counts from the start of the block.
  [[nodiscard]] EntityIndex size() const { return static_cast<EntityIndex>(entities_.size()); }
  [[nodiscard]] EntityIndex entity(EntityIndex row) const { return entities_[row] - first_; }
  [[nodiscard]] const RowLines& lines() const { return *lines_; }

  /// Collective. Returns value(entity) for each row of this rank's part.
  template <class Value>
  [[nodiscard]] auto by_row(const Value& value) const {
    std::vector<decltype(value(0))> values(size());
    for (EntityIndex row = 0; row < size(); ++row) {
      values[row] = value(entity(row));
    }
    return delivery.answer(std::move(values));
  }

  /// Throws for a row that gives its entity another value of this `kind` than its `first` row did.
  [[noreturn]] void refuse_conflict(EntityIndex row, EntityIndex first, std::string_view kind,
                                    std::string_view value, std::string_view first_value) const {
    lines_->refuse(row, fmt::format("{} has {} {} here but {} on line {}; make its rows agree",
                                    in_quotes(blocks_.names.name(entity(row))), kind, value,
                                    first_value, lines_->line(first)));
  }

  const Delivery delivery;

 private:
  const EntityBlocks& blocks_;
  EntityIndex first_;
  std::span<const EntityIndex> entities_;
  const RowLines* lines_;
  std::vector<EntityIndex> arrived_entities_;
  RowLines arrived_lines_;
};

}  // namespace kinplace::detail
