// What people call our columns. The attributes of DOT and GraphML nodes have the same names.
#pragma once

#include <string>
#include <string_view>

namespace kinplace::detail {

/// A column that a reader looks for. Its lists have spaces between their entries, which are keys as
/// a ColumnName has them.
struct ColumnRole {
  enum class Kind { text, number, constraint };

  std::string_view name;
  /// A column with one of these names is read as this one. A bar stands before less likely names.
  std::string_view other_names{};
  /// A column with one of these words may be meant as this one, so it is neither read nor ignored.
  std::string_view hints{};
  Kind kind = Kind::text;
};

namespace column {

using enum ColumnRole::Kind;

inline constexpr ColumnRole id{
    "id",
    "childid taskid entityid jobid itemid identifier | child entity task job | "
    "childname taskname entityname jobname name item vertex key | nodeid | node",
    "child childid"};
inline constexpr ColumnRole parent{
    "parent",
    "parents parentid parentids parenttaskid parentjobid parentnodeid parentkey | parenttask "
    "parentjob parentnode parententity | parentname | dependson dependencies",
    "secondparent otherparent otherparents"};
inline constexpr ColumnRole weight{
    "weight", "weights cost load work workload runtime duration size",
    "bytes mass seconds secs minutes hours flops walltime cputime elapsed effort wt", number};
inline constexpr ColumnRole family_weight{"family_weight", "", "", number};
inline constexpr ColumnRole command{"command", "cmd"};
inline constexpr ColumnRole memory{"memory", "mem ram", "", constraint};
inline constexpr ColumnRole pin{"pin", "pins", "pinned pinning pinto pinnedto pni", constraint};
inline constexpr ColumnRole together{
    "together", "", "colocate colocated colocation collocate affinity samenode", constraint};
inline constexpr ColumnRole apart{"apart", "", "separate separated antiaffinity", constraint};
inline constexpr ColumnRole needs{"needs", "", "need requires require requirements gpu gpus",
                                  constraint};

}  // namespace column

/// A header cell taken apart. "Memory (GB)" and "memory_gb" both have the key "memory".
struct ColumnName {
  /// The cell in lower case, with an underscore for each space and hyphen.
  std::string exact;
  /// The letters and digits before the unit, in lower case.
  std::string key;
  /// What stands in brackets at the end, or a unit of memory at the end.
  std::string unit;

  explicit ColumnName(std::string_view text);

  /// Whether this is the role's own name, or one of its other names.
  [[nodiscard]] bool names(const ColumnRole& role) const;
  /// Whether a column of this name may be meant to have the role: it is misspelt, or has a hint.
  [[nodiscard]] bool suggests(const ColumnRole& role) const;
};

}  // namespace kinplace::detail
