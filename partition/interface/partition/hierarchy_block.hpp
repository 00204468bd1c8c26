// What the runtime needs to read and write files on all ranks. Every call that takes Peers is
// collective, and throws what its serial form in files.hpp throws.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "partition/hierarchy_data.hpp"
#include "partition/parts/delivery.hpp"

namespace kinplace::detail {

/// The entities of all ranks, of which this rank knows the names of one block.
struct EntityBlocks {
  const Peers& peers;
  Firsts firsts;
  NameSpan names;

  /// Collective. `block` must outlive the result.
  [[nodiscard]] static EntityBlocks of(const Peers& peers, const Hierarchy& block) {
    const HierarchyData& data = block.data();
    return {peers, peers.firsts(data.entity_count()), {data.name_arena, data.name_offsets}};
  }

  [[nodiscard]] EntityIndex first() const { return static_cast<EntityIndex>(firsts[peers.rank()]); }
  /// Returns the rank of an entity, or this rank for not_found.
  [[nodiscard]] int owner(EntityIndex entity) const {
    return entity < 0 ? peers.rank() : block_of(firsts, entity);
  }
  /// Collective. Returns the name of an entity, which must be the same on all ranks.
  [[nodiscard]] std::string name(EntityIndex entity) const {
    return fetch_name(peers, firsts, names, entity);
  }
};

/// Returns the member whose rank keeps a net. Always taking the first would overload the low ranks.
template <class Member>
[[nodiscard]] Member keeper_of(std::span<const Member> members) {
  return members[(static_cast<std::size_t>(members.front()) + members.back()) % members.size()];
}

/// One rank's part of a hierarchy. The runtime's BlockData describes the members.
struct HierarchyBlock {
  Hierarchy entities;
  Firsts firsts;
  std::vector<std::int64_t> parent_offsets{0};
  std::vector<std::int64_t> parents{};
  std::vector<double> quantities{};
  std::vector<Weight> parent_weights{};
  std::vector<std::int64_t> net_offsets{0};
  std::vector<std::int64_t> net_members{};
  std::vector<Weight> net_weights{};
  std::vector<FamilyIndex> net_numbers{};
  int family_weight_places = 0;
  /// The number of families over all ranks.
  std::int64_t family_count = 0;
};

/// What read_block returns: a block on every rank, or else the whole hierarchy on rank 0 alone.
using BlockOrWhole = std::variant<HierarchyBlock, std::optional<Hierarchy>>;

/// Reads a hierarchy file. Large CSV, METIS and hMETIS files are read in parts, and so is any CSV
/// file if its `quantity` column is wanted.
[[nodiscard]] BlockOrWhole read_block(const Peers& peers, const std::filesystem::path& path,
                                      const ReadOptions& options, bool with_quantities);

[[nodiscard]] Hierarchy read_constraints(const Peers& peers, const std::filesystem::path& path,
                                         const Hierarchy& block, const ReadOptions& options);

[[nodiscard]] Hierarchy read_weights(const Peers& peers, const std::filesystem::path& journal,
                                     const Hierarchy& block, const ReadOptions& options);

[[nodiscard]] Plan read_plan(const Peers& peers, const std::filesystem::path& path,
                             const Hierarchy& block, const Machine& machine,
                             const ReadOptions& options);

[[nodiscard]] OldPlan read_old_plan(const Peers& peers, const std::filesystem::path& path,
                                    const Hierarchy& block, const Machine& machine,
                                    const ReadOptions& options);

/// A part of a plan file, and how many of its ids got an apostrophe.
struct PlanText {
  std::string text;
  std::int64_t marked_ids = 0;
};

/// Formats the rows of a block as write_plan would for `path`, after the header if the block
/// `is_first`. Throws InputError.
[[nodiscard]] PlanText format_plan(const std::filesystem::path& path, const Hierarchy& block,
                                   const Machine& machine, const Plan& plan,
                                   const WriteOptions& options, bool is_first);

}  // namespace kinplace::detail
