#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/entity_names.hpp"
#include "formats/common/link_lines.hpp"
#include "formats/common/unused.hpp"
#include "partition/dag.hpp"

namespace kinplace::detail {

/// A DAG while it is being read.
struct DagDraft : Dag {
  /// The links between positions in `jobs`.
  LinkLines links{};
  /// What the files hold that a hierarchy has no place for.
  Unused unused{};
};

/// A PARENT, CONNECT, PIN_IN or PIN_OUT line. It may name jobs that come later in its DAG.
struct Wire {
  DagVerb verb = DagVerb::parent;
  /// The parents and children, or the two splices. A pin has its job in `from`.
  std::vector<std::string> from{};
  std::vector<std::string> to{};
  std::int64_t pin = 0;
  std::int32_t file = 0;
  std::int64_t line = 0;
};

/// Keeps the names of a DAG's jobs and splices, and turns wires into links. Every failure is an
/// InputError.
class DagWiring {
 public:
  explicit DagWiring(DagDraft& dag) : dag_(dag) {}

  /// What the innermost open splice puts before its names.
  [[nodiscard]] const std::string& scope() const { return scopes_.back().prefix; }
  /// Both take a name within the innermost open splice, and are false if it is taken.
  [[nodiscard]] bool add_job(DagJob job);
  [[nodiscard]] bool open_splice(std::string_view name);
  void add_wire(Wire wire) { scopes_.back().wires.push_back(std::move(wire)); }
  /// Ends the innermost open splice, or else the DAG itself.
  void close();

 private:
  using Jobs = std::vector<EntityIndex>;
  using Pins = std::map<std::int64_t, Jobs>;

  /// How the DAG around a splice sees it.
  struct Splice {
    Jobs initial{};
    Jobs terminal{};
    Pins pins_in{};
    Pins pins_out{};
  };

  /// The DAG or a splice, while it is being read.
  struct Scope {
    std::string name{};
    std::string prefix{};
    EntityIndex first_job = 0;
    std::vector<Wire> wires{};
    std::map<std::string, Splice, std::less<>> splices{};
  };

  [[nodiscard]] bool is_taken(std::string_view name) const;
  /// The jobs that `names` stand for, where a splice stands for those at one of its ends.
  [[nodiscard]] Jobs find(const std::vector<std::string>& names, Jobs Splice::* end,
                          const Wire& wire);
  /// Counts jobs that a splice stands for.
  void gather(const Jobs& jobs, const Wire& wire);
  [[nodiscard]] const Splice& find_splice(std::string_view name, const Wire& wire) const;
  void link(const Jobs& parents, const Jobs& children, const Wire& wire);
  void connect(const Wire& wire);
  [[noreturn]] void fail(const Wire& wire, std::string_view cause) const;

  DagDraft& dag_;
  EntityNames names_;
  std::vector<Scope> scopes_{1};
  std::vector<bool> has_parent_;
  std::vector<bool> has_child_;
  double gathered_ = 0;
};

}  // namespace kinplace::detail
