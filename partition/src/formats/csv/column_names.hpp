#pragma once

#include <span>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// What people call our columns, in the form that CsvHeader::find takes.
inline constexpr std::string_view other_id_names =
    "child_id task_id entity_id job_id item_id identifier | child entity task job | "
    "child_name task_name entity_name job_name name item vertex key | node_id | node";
inline constexpr std::string_view other_parent_names =
    "parent_id parent_task_id parent_job_id parent_node_id parent_key | "
    "parent_task parent_job parent_node parent_entity | parent_name";
inline constexpr std::string_view other_weight_names =
    "weights | cost load work workload | runtime duration size";
inline constexpr std::string_view other_node_names =
    "node_id node_name | rank part partition block";

/// A header cell taken apart. "Memory (GB)" and "memory_gb" both have the key "memory".
struct ColumnName {
  /// In lower case, with an underscore for each space and hyphen.
  std::string exact;
  /// Only the letters and digits of what comes before the unit, in lower case.
  std::string key;
  /// What stands in brackets at the end, or a unit of memory after the last underscore.
  std::string unit;

  explicit ColumnName(std::string_view text);

  /// Whether the key is that of one of `names`, which stand between spaces.
  [[nodiscard]] bool is_among(std::string_view names) const;
  /// Whether it may be `name` with a slip of the finger or a word added.
  [[nodiscard]] bool resembles(std::string_view name) const;
};

/// How well `cells` suit the header of any of our tables, as a RowRank.
[[nodiscard]] int header_rank(std::span<const std::string_view> cells, const ReadOptions& options);

/// Whether a spreadsheet's row of sums may be labelled so.
[[nodiscard]] bool is_total_label(std::string_view text);

}  // namespace kinplace::detail
