#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/plans/node_lookup.hpp"
#include "formats/plans/plan_files.hpp"
#include "partition/entity_table.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/line_error.hpp"
#include "text/unicode.hpp"
#include "text/word_reader.hpp"

namespace kinplace {
namespace detail {
namespace {

constexpr NodeId unplaced = OldPlan::new_entity;

/// The entities or the nodes that a plan file names, but that no longer exist.
struct Strangers {
  std::int64_t count = 0;
  std::string first{};
  /// A name and its line for each lookalike_key. The empty key has a name that is not UTF-8.
  NameMap<Sighting> by_key{};

  void add(std::string_view name, std::int64_t line) {
    first = count++ == 0 ? in_quotes(name) : first;
    by_key.try_emplace(is_utf8(name) ? lookalike_key(name) : "", Sighting{line, std::string(name)});
  }

  /// Collective. Makes the count and the first name those of all ranks.
  void join(const Peers& peers) {
    first = peers.first(count > 0 ? std::optional(first) : std::nullopt).value_or("");
    count = peers.sum(count);
  }

  /// Collective. Throws if a new name may be one of these in another spelling or encoding.
  void require_unlike(const Peers& peers, const NameList& new_names, std::string_view file_name) {
    by_key.try_emplace("", Sighting{no_line});
    for (EntityIndex at = 0; at < new_names.size() && !peers.is_alone(); ++at) {
      by_key.try_emplace(lookalike_key(new_names.name(at)), Sighting{no_line});
    }
    keep_earliest(peers, by_key);
    std::erase_if(by_key, [](const auto& entry) { return entry.second.line == no_line; });
    std::optional<Sighting> fault;
    for (EntityIndex at = 0; at < new_names.size() && !fault; ++at) {
      const std::string_view name = new_names.name(at);
      auto found = by_key.find(lookalike_key(name));
      found = found == by_key.end() && !is_ascii(name) ? by_key.find("") : found;
      if (found != by_key.end()) {
        fault = {found->second.line,
                 fmt::format("{} may be gone, or be today's {}; spell them alike or name the "
                             "file's --encoding, or give --literal if it is gone",
                             in_quotes(found->second.text), in_quotes(name))};
      }
    }
    if (fault = first_sighting(peers, fault); fault) {
      refuse_line(file_name, fault->line, fault->text);
    }
  }
};

/// Collective. Returns the text of this rank's part of a file of words.
std::string read_own_words(SharedFile& file) {
  if (file.peers().is_alone()) {
    return read_whole_text(file.open_start(), TextUnit::word);
  }
  file.split({.offset = file.peers().is_root() ? TextWindow(file.open_start()).offset() : 0});
  return read_whole_text(file.open_part(), TextUnit::entry);
}

/// Matches a plan file to the current entities and nodes. All calls are collective.
class PlanReader {
 public:
  /// An old plan may name entities and nodes that no longer exist.
  PlanReader(const Peers& peers, const std::filesystem::path& path, const Hierarchy& block,
             const Machine& machine, const ReadOptions& options, bool is_old)
      : peers_(peers),
        block_(block),
        blocks_(EntityBlocks::of(peers, block)),
        machine_(machine),
        options_(options),
        is_old_(is_old),
        has_ids_(!is_partition_file(path)),
        nodes_(machine, has_ids_),
        file_(peers,
              [&] {
                return has_ids_ ? open_own_format(path, plan_header(path), options_)
                                : InputFile(path, options_);
              }),
        node_of_(block.entity_count(), unplaced) {
    has_ids_ ? read_table() : read_partition();
    if (const auto missing = unplaced_entities(); missing && !(is_old && has_ids_)) {
      throw InputError(fmt::format(
          "{}: {} has no node; the plan is cut short or for another hierarchy, so plan again",
          file_.name(), *missing));
    }
    if (is_old) {
      refuse_mismatches();
      warn_of_changes();
    }
  }

  [[nodiscard]] std::vector<NodeId> nodes() && { return std::move(node_of_); }

 private:
  /// Returns the node, lost_node, or `unplaced` if the text is a fault. It is not collective.
  [[nodiscard]] NodeId match_node(std::string_view text) const {
    if (const std::optional<NodeId> node = nodes_.find(text)) {
      return *node;
    }
    return is_old_ && nodes_.could_be_node(text)
               ? nodes_.find_renamed(text).value_or(OldPlan::lost_node)
               : unplaced;
  }

  void read_table() {
    constexpr ColumnRole node{"node", "nodeid nodename | rank part partition block"};
    EntityTable rows(file_, block_, options_,
                     {{node}, {column::id}, "id,node (a file of bare nodes is named *.part)"});
    std::size_t node_column = 0;
    std::vector<NodeId> nodes;
    NameList unmatched;
    const auto claim = [&](CsvTable& table) {
      nodes.clear();
      unmatched = {};
      node_column = table.require(node);
      return require_id_column(table);
    };
    const auto read_row = [&](CsvTable& table, std::string_view id, EntityIndex /*entity*/) {
      const std::string_view text = table.field(node_column);
      if (nodes.emplace_back(match_node(text)) < 0) {
        unmatched.push_back(text);
        if (!is_old_) {
          table.fail(nodes_.fault(text, id));
        }
      }
    };
    rows.read({claim, read_row, "correct the id, or plan again", is_old_});
    check_rows(rows, nodes, unmatched);
    rows.finish();
    place(rows.entities(), std::move(nodes));
  }

  /// `unmatched` has the text of each of `nodes` that is negative.
  void check_rows(EntityTable& rows, std::span<const NodeId> nodes, const NameList& unmatched) {
    const std::vector<EntityTable::Repeat> repeats = rows.find_repeats();
    for (EntityIndex row = 0, next = 0; row < std::ssize(nodes); ++row) {
      const std::string_view text = nodes[row] < 0 ? unmatched.name(next++) : "";
      if (rows.entities()[row] == not_found) {
        gone_entities_.add(rows.id(row), rows.lines().line(row));
      } else if (repeats[row] != EntityTable::Repeat::none) {
        return rows.refuse(row, fmt::format("{} is placed a second time; keep one of its rows",
                                            in_quotes(rows.id(row))));
      } else if (nodes[row] == unplaced) {
        return rows.refuse(row, nodes_.fault(text, rows.id(row)));
      } else if (nodes[row] == OldPlan::lost_node) {
        lost_nodes_.add(text, rows.lines().line(row));
      }
    }
  }

  void place(const std::vector<EntityIndex>& entities, std::vector<NodeId> nodes) {
    const Delivery delivery(peers_, nodes.size(),
                            [&](std::size_t row) { return blocks_.owner(entities[row]); });
    const auto arrivals = delivery.moves() ? delivery.send(entities) : std::vector<EntityIndex>();
    nodes = delivery.send(std::move(nodes));
    for (std::size_t row = 0; const EntityIndex entity : delivery.moves() ? arrivals : entities) {
      if (const NodeId node = nodes[row++]; entity != not_found) {
        node_of_[entity - blocks_.first()] = node;
      }
    }
  }

  void read_partition() {
    const std::string text = read_own_words(file_);
    std::int64_t count = 0;
    for (WordReader reader("", text, 0); !peers_.is_alone() && reader.next_line();) {
      ++count;
    }
    std::vector<EntityIndex> entities;
    std::vector<NodeId> nodes;
    std::optional<Sighting> fault;
    std::int64_t entity = peers_.firsts(count)[peers_.rank()];
    for (WordReader reader(file_.name(), text, file_.first_line() - 1); reader.next_line();) {
      const std::string_view word = reader.word("a node");
      const NodeId node = match_node(word);
      if (entity >= blocks_.firsts.back() || node == unplaced || reader.has_word()) {
        fault = {reader.line(), std::string(word.begin(), reader.later_lines().begin())};
        break;
      }
      if (node == OldPlan::lost_node) {
        lost_nodes_.add(word, reader.line());
      }
      entities.push_back(static_cast<EntityIndex>(entity++));
      nodes.push_back(node);
    }
    if (const std::optional<Sighting> first = first_sighting(peers_, fault)) {
      refuse_partition_line(*first, peers_.least(fault ? entity : no_line));
    }
    place(entities, std::move(nodes));
  }

  /// Says what is wrong with an entity's line. That may need its name, which another rank holds.
  void refuse_partition_line(const Sighting& line, std::int64_t entity) const {
    WordReader reader(file_.name(), line.text, line.line - 1);
    static_cast<void>(reader.next_line());
    if (entity >= blocks_.firsts.back()) {
      reader.fail(fmt::format(
          "the hierarchy has only {} entities; the plan is for another, so plan again", entity));
    }
    if (const std::string_view word = reader.word("a node"); match_node(word) == unplaced) {
      reader.fail(nodes_.fault(word, blocks_.name(static_cast<EntityIndex>(entity))));
    }
    reader.require_line_end("a line of a partition file holds one node");
  }

  /// Describes the entities that the plan lacks, if any, as in "'a' (and 3 more)".
  [[nodiscard]] std::optional<std::string> unplaced_entities() const {
    const std::int64_t count = peers_.sum(std::ranges::count(node_of_, unplaced));
    if (count == 0) {
      return std::nullopt;
    }
    const auto own = std::ranges::find(node_of_, unplaced);
    const std::int64_t first = peers_.least(
        own == node_of_.end() ? max_count : blocks_.first() + (own - node_of_.begin()));
    return in_quotes(blocks_.name(static_cast<EntityIndex>(first))) + and_more(count);
  }

  void refuse_mismatches() {
    gone_entities_.join(peers_);
    lost_nodes_.join(peers_);
    if (gone_entities_.count > 0 && !options_.literal) {
      NameList added;
      for (EntityIndex entity = 0; entity < block_.entity_count(); ++entity) {
        if (node_of_[entity] == unplaced) {
          added.push_back(block_.name(entity));
        }
      }
      gone_entities_.require_unlike(peers_, added, file_.name());
    }
    require_some_match();
    if (lost_nodes_.count > 0 && !options_.literal) {
      NameList names;
      for (NodeId node = 0; peers_.is_root() && node < machine_.node_count(); ++node) {
        names.push_back(machine_.data().name(node));
      }
      lost_nodes_.require_unlike(peers_, names, file_.name());
    }
  }

  void require_some_match() const {
    if (blocks_.firsts.back() == 0 ||
        peers_.any(std::ranges::any_of(node_of_, [](NodeId node) { return node >= 0; }))) {
      return;
    }
    if (lost_nodes_.count == 0) {
      throw InputError(fmt::format(
          "{}: none of its ids is in the hierarchy; give an earlier plan of this hierarchy, or "
          "plan afresh",
          file_.name()));
    }
    throw InputError(
        fmt::format("{}: the machine has none of its nodes, such as {}; name the nodes as before, "
                    "or plan afresh",
                    file_.name(), lost_nodes_.first));
  }

  void warn_of_changes() const {
    const std::optional<std::string> added = unplaced_entities();
    if (!peers_.is_root()) {
      return;
    }
    if (const Strangers& gone = gone_entities_; gone.count > 0) {
      warn(options_, fmt::format("{}: {}{} is no longer in the hierarchy", file_.name(), gone.first,
                                 and_more(gone.count)));
    }
    if (added) {
      warn(options_, fmt::format("{}: {} is new since this plan", file_.name(), *added));
    }
    if (const Strangers& lost = lost_nodes_; lost.count > 0) {
      warn(options_,
           fmt::format("{}: {} {} on nodes that the machine lacks, such as {}, and must move",
                       file_.name(), lost.count, lost.count == 1 ? "entity was" : "entities were",
                       lost.first));
    }
  }

  const Peers& peers_;
  const Hierarchy& block_;
  EntityBlocks blocks_;
  const Machine& machine_;
  ReadOptions options_;
  bool is_old_;
  bool has_ids_;
  NodeLookup nodes_;
  SharedFile file_;
  std::vector<NodeId> node_of_;
  Strangers gone_entities_;
  Strangers lost_nodes_;
};

}  // namespace

Plan read_plan(const Peers& peers, const std::filesystem::path& path, const Hierarchy& block,
               const Machine& machine, const ReadOptions& options) {
  return {PlanReader(peers, path, block, machine, options, false).nodes(), machine};
}

OldPlan read_old_plan(const Peers& peers, const std::filesystem::path& path, const Hierarchy& block,
                      const Machine& machine, const ReadOptions& options) {
  return {PlanReader(peers, path, block, machine, options, true).nodes()};
}

}  // namespace detail

Plan read_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
               const Machine& machine, const ReadOptions& options) {
  return detail::read_plan(detail::Peers::alone(), path, hierarchy, machine, options);
}

OldPlan read_old_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                      const Machine& machine, const ReadOptions& options) {
  return detail::read_old_plan(detail::Peers::alone(), path, hierarchy, machine, options);
}

}  // namespace kinplace
