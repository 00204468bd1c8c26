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
  /// The links between jobs, by their indices in `jobs`.
  LinkLines links{};
  /// The content of the files that a hierarchy does not keep.
  Unused unused{};
};

/// A PARENT, CONNECT, PIN_IN or PIN_OUT line. It may name jobs that come later in its DAG.
struct Wire {
  DagVerb verb = DagVerb::parent;
  /// The parents and the children, or the two splices to connect. A pin has its job in `from`.
  std::vector<std::string> from{};
  std::vector<std::string> to{};
  std::int64_t pin = 0;
  std::int32_t file = 0;
  std::int64_t line = 0;
};

/// Tracks a DAG's job and splice names, and resolves each Wire into links. Throws InputError.
class DagWiring {
 public:
  explicit DagWiring(DagDraft& dag) : dag_(dag) {}

  /// Returns the prefix that the innermost open splice gives its names.
  [[nodiscard]] const std::string& scope() const { return scopes_.back().prefix; }
  /// Add a job or a splice to the innermost open splice. Both return false if the name is taken.
  [[nodiscard]] bool add_job(DagJob job);
  [[nodiscard]] bool open_splice(std::string_view name);
  void add_wire(Wire wire) { scopes_.back().wires.push_back(std::move(wire)); }
  /// Ends the innermost open splice, or else the DAG itself.
  void close();

 private:
  using Jobs = std::vector<EntityIndex>;
  using Pins = std::map<std::int64_t, Jobs>;

  /// The jobs and pins through which the enclosing DAG links to a splice.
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
  /// Returns the jobs that `names` refer to. A splice gives its initial or terminal jobs, by `end`.
  [[nodiscard]] Jobs find(const std::vector<std::string>& names, Jobs Splice::* end,
                          const Wire& wire);
  /// Counts the jobs that a splice expands to, and throws if they exceed max_link_ends.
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
