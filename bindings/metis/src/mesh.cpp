#include "mesh.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace kinplace::metis {
namespace {

/// Links each row to the others with which it shares members, if links(row, other, their number).
template <class Links>
Rows link_rows(const Rows& rows, const Rows& rows_of_member, const Links& links) {
  Rows graph;
  std::vector<std::int64_t> shared(rows.count(), 0);
  std::vector<std::int32_t> met(rows.count() + 1);
  for (std::int32_t row = 0; row < rows.count(); ++row) {
    std::size_t met_count = 0;
    for (const std::int32_t member : rows[row]) {
      for (const std::int32_t other : rows_of_member[member]) {
        met[met_count] = other;
        met_count += shared[other]++ == 0 ? 1 : 0;
      }
    }
    for (const std::int32_t other : std::span(met).first(met_count)) {
      if (links(row, other, std::exchange(shared[other], 0)) && other != row) {
        graph.members.push_back(other);
      }
    }
    graph.end_row();
  }
  return graph;
}

/// Returns how many of the rows each part should get.
std::vector<std::int64_t> quotas(std::int32_t rows, const Request& request) {
  std::vector<std::int64_t> quota(request.part_count, rows / request.part_count + 1);
  for (std::size_t part = 0; part < request.targets.size(); ++part) {
    quota[part] = static_cast<std::int64_t>(double{request.targets[part]} * rows) + 1;
  }
  return quota;
}

}  // namespace

Mesh::Mesh(Rows nodes_of_elements, std::int32_t node_count)
    : nodes_of(std::move(nodes_of_elements)) {
  std::vector<std::int64_t>& ends = elements_of.offsets;
  ends.resize(node_count + 1);
  for (const std::int32_t node : nodes_of.members) {
    ++ends[node];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  elements_of.members.resize(nodes_of.members.size());
  for (std::int32_t element = nodes_of.count() - 1; element >= 0; --element) {
    for (const std::int32_t node : nodes_of[element]) {
      elements_of.members[--ends[node]] = element;
    }
  }
}

Rows dual_graph(const Mesh& mesh, std::int64_t common) {
  const Rows& nodes = mesh.nodes_of;
  return link_rows(nodes, mesh.elements_of, [&](int one, int other, std::int64_t shared) {
    return shared >= std::min({common, std::ssize(nodes[one]) - 1, std::ssize(nodes[other]) - 1});
  });
}

Rows nodal_graph(const Mesh& mesh) {
  return link_rows(mesh.elements_of, mesh.nodes_of, [](int, int, std::int64_t) { return true; });
}

Parts follow_members(const Rows& rows, const Parts& member_parts, const Request& request) {
  const auto part_of = [&](std::int32_t member) { return member_parts[member]; };
  std::vector<std::int64_t> room = quotas(rows.count(), request);
  Parts parts(rows.count());
  std::vector<std::int32_t> on_borders;
  for (std::int32_t row = 0; row < rows.count(); ++row) {
    parts[row] = rows[row].empty() ? row % request.part_count : part_of(rows[row].front());
    if (std::ranges::count(rows[row], parts[row], part_of) == std::ssize(rows[row])) {
      --room[parts[row]];
    } else {
      on_borders.push_back(row);
    }
  }
  std::vector<std::int64_t> votes(request.part_count, 0);
  const auto appeal = [&](std::int32_t member) {
    const std::int32_t part = part_of(member);
    return std::tuple(std::min<std::int64_t>(room[part], 1), votes[part], room[part]);
  };
  for (const std::int32_t row : on_borders) {
    std::ranges::for_each(rows[row], [&](std::int32_t part) { ++votes[part]; }, part_of);
    parts[row] = part_of(std::ranges::max(rows[row], {}, appeal));
    --room[parts[row]];
    std::ranges::for_each(rows[row], [&](std::int32_t part) { votes[part] = 0; }, part_of);
  }
  return parts;
}

}  // namespace kinplace::metis
