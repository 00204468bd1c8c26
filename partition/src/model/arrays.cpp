#include <algorithm>
#include <cmath>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/arrays.hpp>
#include <kinplace/partition/errors.hpp>

#include "model/draft.hpp"
#include "model/row_blocks.hpp"

namespace kinplace {
namespace {

/// The user's arrays, checked except for their members. Messages count from `options.first`.
class CsrArrays {
 public:
  CsrArrays(std::int64_t entities, std::span<const std::int64_t> offsets,
            std::span<const EntityIndex> members, std::string_view members_name,
            const CsrOptions& options)
      : entities_(entities),
        offsets_(offsets),
        members_(members),
        members_name_(members_name),
        options_(options) {
    if (options.first != 0 && options.first != 1) {
      throw InputError(fmt::format("first is {}; arrays count from 0 or 1", options.first));
    }
    if (offsets.empty()) {
      throw InputError("offsets is empty; it needs one element more than there are rows");
    }
    if (entities < 0 || std::max(entities, row_count()) > detail::max_count) {
      throw InputError(fmt::format("there are {} entities and {} rows; each must be from 0 to {}",
                                   entities, row_count(), detail::max_count));
    }
    require_offsets();
    detail::require_weight_count(options.weight_count);
    if (!options.weights.empty() || options.weight_count > 1) {
      require_weights(options.weights, entities * options.weight_count, "weights");
    }
  }

  [[nodiscard]] std::int64_t row_count() const { return std::ssize(offsets_) - 1; }
  [[nodiscard]] detail::NumberedEntities entities() const {
    return {static_cast<EntityIndex>(entities_), options_.weight_count, options_.first};
  }

  void require_weights(std::span<const double> weights, std::int64_t count,
                       std::string_view name) const {
    if (std::ssize(weights) != count) {
      throw InputError(
          fmt::format("{} has {} elements, but needs {}", name, weights.size(), count));
    }
    for (std::int64_t at = 0; at < count; ++at) {
      if (!std::isfinite(weights[at]) || weights[at] < 0) {
        throw InputError(fmt::format("{}[{}] is {}; a weight is a finite number, 0 or more", name,
                                     at + options_.first, weights[at]));
      }
    }
  }

  /// Copies the rows to blocks. After the members of each row it calls end_row(row, the position of
  /// its first member, block).
  template <class EndRow>
  [[nodiscard]] std::vector<detail::RowBlock> blocks(const EndRow& end_row) const {
    constexpr std::size_t block_members = 1 << 15;
    std::vector<detail::RowBlock> all(1);
    all[0].entity_weights.assign(options_.weights.begin(), options_.weights.end());
    for (std::int64_t row = 0; row < row_count(); ++row) {
      if (all.back().members.size() >= block_members) {
        all.push_back({.first_row = row});
      }
      const std::int64_t begin = offsets_[row] - options_.first;
      for (std::int64_t at = begin; at < offsets_[row + 1] - options_.first; ++at) {
        all.back().members.push_back(member(at));
      }
      end_row(row, begin, all.back());
    }
    return all;
  }

 private:
  void require_offsets() const {
    const int first = options_.first;
    if (offsets_.front() != first || offsets_.back() != std::ssize(members_) + first) {
      throw InputError(fmt::format(
          "offsets runs from {} to {}, but must run from {} to {}, as {} has {} elements",
          offsets_.front(), offsets_.back(), first, std::ssize(members_) + first, members_name_,
          members_.size()));
    }
    if (const auto fall = std::ranges::is_sorted_until(offsets_); fall != offsets_.end()) {
      throw InputError(fmt::format("offsets[{}] is {}, which is less than the {} before it",
                                   fall - offsets_.begin() + first, *fall, *std::prev(fall)));
    }
  }

  [[nodiscard]] EntityIndex member(std::int64_t at) const {
    const int first = options_.first;
    if (members_[at] < first || members_[at] >= entities_ + first) {
      throw InputError(fmt::format("{}[{}] is {}, but the {} entities are numbered from {}",
                                   members_name_, at + first, members_[at], entities_, first));
    }
    return members_[at] - first;
  }

  std::int64_t entities_;
  std::span<const std::int64_t> offsets_;
  std::span<const EntityIndex> members_;
  std::string_view members_name_;
  CsrOptions options_;
};

}  // namespace

Hierarchy graph_from_csr(std::span<const std::int64_t> offsets,
                         std::span<const EntityIndex> neighbours, const CsrOptions& options) {
  const CsrArrays arrays(std::ssize(offsets) - 1, offsets, neighbours, "neighbours", options);
  const std::span<const double> weights = options.family_weights;
  const int first = options.first;
  arrays.require_weights(weights, weights.empty() ? 0 : std::ssize(neighbours), "family_weights");
  auto blocks = arrays.blocks([&](std::int64_t row, std::int64_t begin, detail::RowBlock& block) {
    const std::span listed = std::span(block.members).subspan(block.offsets.back());
    if (std::ranges::find(listed, row) != listed.end()) {
      throw InputError(fmt::format("entity {} lists itself; leave out the diagonal", row + first));
    }
    if (!weights.empty()) {
      std::ranges::copy(weights.subspan(begin, listed.size()),
                        std::back_inserter(block.family_weights));
    }
    if (const std::optional<EntityIndex> repeat = block.end_vertex()) {
      throw InputError(fmt::format("entity {} lists {} twice; merge the two edges", row + first,
                                   *repeat + first));
    }
  });
  const auto describe = [first](EntityIndex vertex, EntityIndex neighbour) {
    return fmt::format(
        "entity {0} lists {1}, but {1} does not list {0} with the same weight; list every edge "
        "alike at both ends",
        vertex + first, neighbour + first);
  };
  return detail::assemble_graph(std::move(blocks), arrays.entities(), options.threads, describe);
}

Hierarchy hypergraph_from_csr(EntityIndex entity_count, std::span<const std::int64_t> offsets,
                              std::span<const EntityIndex> members, const CsrOptions& options) {
  const CsrArrays arrays(entity_count, offsets, members, "members", options);
  const std::span<const double> weights = options.family_weights;
  arrays.require_weights(weights, weights.empty() ? 0 : arrays.row_count(), "family_weights");
  auto blocks = arrays.blocks([&](std::int64_t row, std::int64_t, detail::RowBlock& block) {
    if (std::ssize(block.members) > block.offsets.back()) {
      block.end_net();
      if (!weights.empty()) {
        block.family_weights.push_back(weights[row]);
      }
    }
  });
  return detail::assemble_hypergraph(std::move(blocks), arrays.entities(), options.threads);
}

}  // namespace kinplace
