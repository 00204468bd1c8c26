#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

/// One kind of information that a format cannot hold.
struct Loss {
  std::string what{};
  /// A description of what the file has instead.
  std::string instead{};
  std::string example{};
  std::int64_t count = 0;

  /// Returns a phrase such as "names, as of 'a' (and 3 more)".
  [[nodiscard]] std::string describe() const;
};

/// An output file built in memory, so that all of its losses are known before a byte is written.
struct Document {
  std::string text{};
  std::vector<Loss> losses{};
  /// Whether CSV ids such as =1+1 are written unchanged, and if not, how many got an apostrophe.
  bool has_raw_ids = false;
  std::int64_t marked_ids = 0;

  void append(std::initializer_list<std::string_view> parts);
  /// Counts one more loss of `what`, which concerns the entity named `example`.
  void lose(std::string_view what, std::string_view example,
            std::string_view instead = "they are left out");
};

/// Returns the family's weight in the user's units, with all of its digits.
[[nodiscard]] std::string family_weight_text(const HierarchyData& data, FamilyIndex family);

/// Notes the loss of the weights after the first, for a format that holds only one.
void lose_further_weights(const Hierarchy& hierarchy, Document& document);

// Each writer stores as much of the hierarchy as its format holds, and notes the rest as losses.
void write_csv(const Hierarchy& hierarchy, Document& document);
void write_dot(const Hierarchy& hierarchy, Document& document);
void write_graphml(const Hierarchy& hierarchy, Document& document);
void write_metis_graph(const Hierarchy& hierarchy, Document& document);
void write_hmetis_hypergraph(const Hierarchy& hierarchy, Document& document);

}  // namespace kinplace::detail
