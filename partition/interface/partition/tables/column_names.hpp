// The header names by which CSV columns are recognised. DOT and GraphML attributes use them too.
#pragma once

#include <string>
#include <string_view>

namespace kinplace::detail {

/// A column that a reader looks for. Its lists of names are separated by spaces, and each name is
/// written as a ColumnName::key: lower-case letters and digits only.
struct ColumnRole {
  enum class Kind { text, number, constraint };

  std::string_view name;
  /// Other headers that are accepted for this column. Names after a `|` have lower priority.
  std::string_view other_names{};
  /// Words that suggest this column. A header that has one is ambiguous, so its data is refused.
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
inline constexpr ColumnRole quantity{"quantity", "quantities qty", "amount multiplicity", number};
inline constexpr ColumnRole command{"command", "cmd"};
inline constexpr ColumnRole cpus{"cpus", "cpu ncpus cores ncores requestcpus cpuspertask",
                                 "threads"};
inline constexpr ColumnRole gpus{"gpus", "gpu ngpus requestgpus"};
inline constexpr ColumnRole timeout{"timeout", "timeoutseconds", "timelimit"};
inline constexpr ColumnRole memory{"memory", "mem ram", "", constraint};
inline constexpr ColumnRole pin{"pin", "pins", "pinned pinning pinto pinnedto pni", constraint};
inline constexpr ColumnRole together{
    "together", "", "colocate colocated colocation collocate affinity samenode", constraint};
inline constexpr ColumnRole apart{"apart", "", "separate separated antiaffinity", constraint};
inline constexpr ColumnRole needs{"needs", "", "need requires require requirements gpu gpus",
                                  constraint};

}  // namespace column

/// A parsed header cell. "Memory (GB)" and "memory_gb" both have the key "memory".
struct ColumnName {
  /// The cell in lower case, with an underscore for each space and hyphen.
  std::string exact;
  /// The letters and digits before the unit, in lower case.
  std::string key;
  /// The unit at the end of the cell: any text in brackets, or a unit of memory.
  std::string unit;

  explicit ColumnName(std::string_view text);

  /// Tells whether this is the role's own name or one of its other names.
  [[nodiscard]] bool names(const ColumnRole& role) const;
  /// Tells whether this name may be meant as the role's: it is a misspelling, or holds a hint.
  [[nodiscard]] bool suggests(const ColumnRole& role) const;
};

}  // namespace kinplace::detail
