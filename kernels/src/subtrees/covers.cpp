#include "kernels/subtrees/covers.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail {
namespace {

using Message = std::span<const std::int32_t>;

/// A list of arcs for each vertex, which grows at its front.
class ArcLists {
 public:
  explicit ArcLists(Index vertices = 0) : first_(vertices, -1) {}

  void add(std::int32_t from, Address to, std::int32_t size = 0) {
    arcs_.push_back({to, size, first_[from]});
    first_[from] = static_cast<std::int32_t>(arcs_.size()) - 1;
  }

  /// Calls visit(to, size) for each arc from the vertex, the latest first.
  template <class Visit>
  void for_each(std::int32_t from, const Visit& visit) const {
    for (std::int32_t at = first_[from]; at >= 0; at = arcs_[at].next) {
      visit(arcs_[at].to, arcs_[at].size);
    }
  }

  [[nodiscard]] std::int32_t count(std::int32_t from) const {
    std::int32_t arcs = 0;
    for_each(from, [&](Address, std::int32_t) { ++arcs; });
    return arcs;
  }

 private:
  struct Entry {
    Address to;
    std::int32_t size;
    std::int32_t next;
  };

  std::vector<std::int32_t> first_;
  std::vector<Entry> arcs_;
};

/// Sorts the ranges, and joins those that touch.
void coalesce(std::vector<RowRange>& ranges) {
  std::ranges::stable_sort(ranges, {}, &RowRange::begin);
  std::size_t kept = 0;
  for (const RowRange range : ranges) {
    if (kept > 0 && range.begin <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

/// The search's vertices are this rank's entities and then its families. A family stands between
/// its children and their parent, so a rank sends one message for all its children of a parent.
class CoverSearch {
 public:
  CoverSearch(const CoverRanks& ranks, Index entities, Index families)
      : ranks_(ranks), rank_(ranks.rank()), entities_(entities), vertices_(entities + families) {}

  void link(const Segments& families, std::span<const Address> parents) {
    ranks_.together([&] {
      if (vertices_ + families.positions() > std::numeric_limits<std::int32_t>::max()) {
        throw ShapeError("one process would hold over 2^31 entities and links; use more ranks");
      }
      up_ = down_ = tree_ = ArcLists(vertices_);
      depths_.resize(vertices_);
      sizes_.assign(entities_, 1);
      sizes_.resize(vertices_);
      tree_parents_.resize(vertices_);
      for (Index family = 0; family < families.count(); ++family) {
        const auto vertex = static_cast<std::int32_t>(entities_ + family);
        up_.add(vertex, parents[family]);
        for (Index at = families.offsets[family]; at < families.offsets[family + 1]; ++at) {
          up_.add(static_cast<std::int32_t>(families.row(at)), {rank_, vertex});
        }
      }
    });
    pass([](std::int32_t) { return 0; },
         [&](std::int32_t vertex, Message from) { down_.add(vertex, {from[0], from[1]}); },
         [&](std::int32_t vertex, const auto& send) {
           up_.for_each(vertex, [&](Address to, auto) { send(to, std::array{rank_, vertex}); });
         });
  }

  void choose_deepest_parents() {
    pass([&](std::int32_t vertex) { return up_.count(vertex); },
         [&](std::int32_t vertex, Message from) {
           if (!has_tree_parent(vertex) || from[2] > depths_[vertex]) {
             tree_parents_[vertex] = {from[0], from[1]};
             depths_[vertex] = from[2];
           }
         },
         [&](std::int32_t vertex, const auto& send) {
           const std::array message{rank_, vertex, depths_[vertex] + (vertex < entities_ ? 1 : 0)};
           down_.for_each(vertex, [&](Address to, auto) { send(to, message); });
         });
  }

  /// Counts the entities in each subtree of the forest. Deeper subtrees finish later, and so get
  /// the last positions, where the covers of their siblings tend to join them.
  void measure_subtrees() {
    pass([&](std::int32_t vertex) { return down_.count(vertex); },
         [&](std::int32_t vertex, Message from) {
           if (from[2] > 0) {
             tree_.add(vertex, {from[0], from[1]}, from[2]);
             sizes_[vertex] += from[2];
           }
         },
         [&](std::int32_t vertex, const auto& send) {
           up_.for_each(vertex, [&](Address to, auto) {
             send(to, std::array{rank_, vertex, to == tree_parents_[vertex] ? sizes_[vertex] : 0});
           });
         });
  }

  void number_in_preorder() {
    positions_ = std::move(depths_);
    Index next = 0;
    for (std::int32_t vertex = 0; vertex < entities_; ++vertex) {
      next += has_tree_parent(vertex) ? 0 : sizes_[vertex];
    }
    next = ranks_.sum_before(next);
    pass([&](std::int32_t vertex) { return has_tree_parent(vertex) && sizes_[vertex] > 0 ? 1 : 0; },
         [&](std::int32_t vertex, Message start) { positions_[vertex] = start[0]; },
         [&](std::int32_t vertex, const auto& send) {
           if (!has_tree_parent(vertex)) {
             positions_[vertex] = static_cast<std::int32_t>(next);
             next += sizes_[vertex];
           }
           std::int32_t end = positions_[vertex] + sizes_[vertex];
           tree_.for_each(
               vertex, [&](Address to, std::int32_t size) { send(to, std::array{end -= size}); });
         });
    tree_ = ArcLists();
  }

  Covers unite_covers() {
    ranks_.together([&] { ranges_.resize(vertices_); });
    CoverRanks::Words message;
    pass([&](std::int32_t vertex) { return down_.count(vertex); },
         [&](std::int32_t vertex, Message cover) { add_cover(ranges_[vertex], cover); },
         [&](std::int32_t vertex, const auto& send) {
           finish_cover(vertex, message);
           up_.for_each(vertex, [&](Address to, auto) { send(to, message); });
         });
    positions_.resize(entities_);
    ranges_.resize(entities_);
    return {std::move(positions_), std::move(ranges_)};
  }

 private:
  [[nodiscard]] bool has_tree_parent(std::int32_t vertex) const {
    return tree_parents_[vertex].rank >= 0;
  }

  /// Appends a cover. Ranges are joined whenever their vector is full, so repeats do not pile up.
  void add_cover(std::vector<RowRange>& ranges, Message cover) {
    if (const std::size_t room = ranges.capacity(); ranges.size() + cover.size() / 2 > room) {
      coalesce(ranges);
      const std::size_t wanted = std::max(room, 2 * ranges.size() + cover.size() / 2 + 1);
      ranks_.require_room(held_ += static_cast<Index>(wanted - room));
      ranges.reserve(wanted);
    }
    for (std::size_t at = 0; at < cover.size(); at += 2) {
      ranges.push_back({cover[at], cover[at + 1]});
    }
  }

  /// Puts the vertex's cover in `message`. Only a parent keeps it.
  void finish_cover(std::int32_t vertex, CoverRanks::Words& message) {
    const std::array own{positions_[vertex], positions_[vertex] + 1};
    if (vertex < entities_ && down_.count(vertex) == 0) {
      message.assign(own.begin(), own.end());
      return;
    }
    std::vector<RowRange> ranges = std::move(ranges_[vertex]);
    if (vertex < entities_) {
      add_cover(ranges, own);
    }
    coalesce(ranges);
    message.clear();
    for (const auto& [begin, end] : ranges) {
      message.insert(message.end(), {begin, end});
    }
    if (vertex < entities_) {
      ranges_[vertex].assign(ranges.begin(), ranges.end());
    }
    held_ += std::ssize(ranges_[vertex]) - static_cast<Index>(ranges.capacity());
  }

  /// Collective. Calls take(vertex, message) for each message, and visit(vertex, send) once the
  /// vertex has had expected(vertex) messages.
  template <class Expected, class Take, class Visit>
  void pass(const Expected& expected, const Take& take, const Visit& visit) {
    std::vector<std::int32_t> waiting;
    std::vector<std::int32_t> ready;
    std::vector<CoverRanks::Words> outboxes;
    CoverRanks::Words inbox;
    const auto send = [&](Address to, Message message) {
      if (to.rank != rank_) {
        CoverRanks::Words& outbox = outboxes[to.rank];
        outbox.insert(outbox.end(), {to.row, static_cast<std::int32_t>(message.size())});
        outbox.insert(outbox.end(), message.begin(), message.end());
        return;
      }
      take(to.row, message);
      if (--waiting[to.row] == 0) {
        ready.push_back(to.row);
      }
    };
    ranks_.together([&] {
      for (std::int32_t vertex = 0; vertex < vertices_; ++vertex) {
        if (waiting.emplace_back(expected(vertex)) == 0) {
          ready.push_back(vertex);
        }
      }
    });
    std::size_t visited = 0;
    do {
      ranks_.together([&] {
        outboxes.assign(ranks_.size(), {});
        for (Message rest = inbox; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
          send({rank_, rest[0]}, rest.subspan(2, rest[1]));
        }
        while (visited < ready.size()) {
          visit(ready[visited++], send);
        }
      });
    } while (ranks_.exchange(outboxes, inbox));
    ranks_.together([&] {
      if (std::ssize(ready) < vertices_) {
        throw ShapeError("an entity is its own descendant; remove a link of that cycle");
      }
    });
  }

  const CoverRanks& ranks_;
  std::int32_t rank_;
  Index entities_;
  Index vertices_;
  ArcLists up_;
  ArcLists down_;
  ArcLists tree_;  ///< The arcs down the spanning forest, each with the size of its subtree.
  std::vector<Address> tree_parents_;
  std::vector<std::int32_t> depths_;
  std::vector<std::int32_t> sizes_;
  std::vector<std::int32_t> positions_;
  std::vector<std::vector<RowRange>> ranges_;
  Index held_ = 0;  ///< The number of ranges that `ranges_` has room for.
};

}  // namespace

Covers find_covers(const CoverRanks& ranks, Index entities, const Segments& families,
                   std::span<const Address> parents) {
  CoverSearch search(ranks, entities, families.count());
  search.link(families, parents);
  search.choose_deepest_parents();
  search.measure_subtrees();
  search.number_in_preorder();
  return search.unite_covers();
}

}  // namespace kinplace::detail
