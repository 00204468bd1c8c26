// Reads a METIS mesh as its dual graph, as mpmetis and m2gmetis do by default: the elements are the
// entities, and an edge joins two of them if they share a mesh node.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/numbered.hpp"
#include "partition/text/fields.hpp"
#include "text/word_reader.hpp"

namespace kinplace::detail {
namespace {

/// A mesh node and an element that has it.
using Incidence = std::pair<std::int32_t, EntityIndex>;

struct Mesh {
  /// The corners of each element, one element after another.
  std::vector<Incidence> incidences;
  std::vector<std::size_t> offsets{0};
};

/// Tells whether the text is a mesh of METIS 4, whose header gave the type of the elements where
/// METIS 5 has the number of weights. Only the first lines are checked.
bool starts_like_metis_4(std::string_view text) {
  constexpr std::array<std::size_t, 5> corners_of_type{0, 3, 4, 8, 4};
  std::vector<std::vector<std::string_view>> lines;
  while (!text.empty() && lines.size() < 100) {
    if (const std::string_view line = trimmed(take_line(text)); !line.empty() && line[0] != '%') {
      lines.push_back(split_words(line));
    }
  }
  const auto type = lines.size() > 1 && lines[0].size() == 2 ? parse_whole_number(lines[0][1]) : 0;
  return type > 0 && type <= 4 &&
         std::all_of(lines.begin() + 1, lines.end(), [&](const auto& words) {
           return words.size() == corners_of_type[type.value_or(0)];
         });
}

Mesh read_elements(WordReader& reader, HierarchyDraft& draft) {
  if (!reader.next_line()) {
    reader.fail("the file is empty; it needs the header 'elements [ncon]'");
  }
  const std::int64_t elements = reader.whole_number("a METIS mesh's element count", 1, max_count);
  const std::int64_t ncon =
      reader.has_word() ? reader.whole_number("the header's ncon", 0, max_weights) : 0;
  reader.require_line_end("the header is 'elements [ncon]'");
  Mesh mesh;
  std::vector<std::vector<double>> further(std::max<std::int64_t>(ncon - 1, 0));
  for (EntityIndex element = 0; element < elements; ++element) {
    if (!reader.next_line()) {
      reader.fail(fmt::format("the file ends after {} of the {} elements that its header promises",
                              element, elements));
    }
    draft.weights.push_back(ncon > 0 ? reader.weight("the element's weight") : 1);
    for (std::vector<double>& weights : further) {
      weights.push_back(reader.weight("a further weight of the element"));
    }
    do {
      mesh.incidences.emplace_back(reader.whole_number("a mesh node", 0, max_count), element);
    } while (reader.has_word());
    mesh.offsets.push_back(mesh.incidences.size());
  }
  if (reader.next_line()) {
    reader.fail("this line is more than the header promises; check its count of elements");
  }
  for (std::vector<double>& weights : further) {
    add_weight_column(draft.further_weights, "", std::move(weights));
  }
  return mesh;
}

/// Throws if a few mesh nodes lie in so many elements that the dual graph would fill the memory.
void require_sparse_dual(const std::vector<Incidence>& by_node, std::string_view file_name) {
  double pairs = 0;
  for (std::size_t at = 0, first = 0; at < by_node.size(); ++at) {
    first = by_node[at].first == by_node[first].first ? first : at;
    pairs += static_cast<double>(at - first);
  }
  if (!max_element_pairs.allows(pairs, static_cast<double>(by_node.size()))) {
    throw InputError(fmt::format(
        "{}: elements meet at mesh nodes in {:.0f} pairs, which is over {} plus {} for each "
        "corner; write the mesh as an hMETIS file with a net for each mesh node",
        file_name, pairs, max_element_pairs.base, max_element_pairs.factor));
  }
}

void add_dual_edges(Mesh mesh, std::string_view file_name, HierarchyDraft& draft) {
  std::vector<Incidence>& by_node = mesh.incidences;
  std::ranges::sort(by_node);
  require_sparse_dual(by_node, file_name);
  // The places in `by_node` of each element's corners. The later elements of a node follow there.
  std::vector<std::size_t> places(by_node.size());
  std::vector<std::size_t> cursor = mesh.offsets;
  for (std::size_t at = 0; at < by_node.size(); ++at) {
    places[cursor[by_node[at].second]++] = at;
  }
  std::vector<EntityIndex> last_joined_to(draft.weights.size(), not_found);
  for (const std::size_t place : places) {
    const auto [node, element] = by_node[place];
    for (std::size_t at = place; at < by_node.size() && by_node[at].first == node; ++at) {
      const EntityIndex other = by_node[at].second;
      if (other != element && std::exchange(last_joined_to[other], element) != element) {
        draft.add_group(std::array{element, other}, 1);
      }
    }
  }
}

}  // namespace

Hierarchy read_metis_mesh(InputFile file, const ReadOptions& options) {
  const bool may_be_metis_4 = !options.literal && starts_like_metis_4(file.start());
  WordReader reader(std::move(file));
  if (may_be_metis_4 && reader.next_line()) {
    reader.fail(
        "the header's second number may be an element type, as in METIS 4, or the number of "
        "weights, as in METIS 5; delete it if it is a type, and otherwise give --literal");
  }
  HierarchyDraft draft;
  add_dual_edges(read_elements(reader, draft), reader.file_name(), draft);
  return name_and_assemble(std::move(draft));
}

}  // namespace kinplace::detail
