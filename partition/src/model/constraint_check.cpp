#include <utility>
#include <vector>

#include <fmt/format.h>

#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "partition/plan_checks.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

class Verifier {
 public:
  Verifier(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan)
      : hierarchy_(hierarchy),
        constraints_(hierarchy.constraint_data()),
        machine_(machine.data()),
        node_of_(plan.node_of) {}

  std::string run() {
    check_pins();
    check_needs();
    check_together();
    check_apart();
    check_memory();
    return breaches_ == 0 ? "" : first_ + and_more(breaches_);
  }

 private:
  /// Counts a violation if `is_broken`. Only the first one is described.
  template <class Describe>
  void note(bool is_broken, Describe describe) {
    if (is_broken && breaches_++ == 0) {
      first_ = describe();
    }
  }

  [[nodiscard]] std::string name(EntityIndex entity) const {
    return in_quotes(hierarchy_.name(entity));
  }
  [[nodiscard]] std::string place(EntityIndex entity) const {
    return "node " + in_quotes(machine_.name(node_of_[entity]));
  }

  void check_pins() {
    for (const Marks::Mark& mark : constraints_.pins.all()) {
      const std::string& pin = constraints_.pins.label(mark.label);
      const NodeId node = node_of_[mark.entity];
      const auto named = machine_.find(pin);
      note(named ? *named != node : machine_.host_name(node) != pin, [&] {
        return fmt::format("{} is pinned to {}, but is on {}", name(mark.entity), in_quotes(pin),
                           place(mark.entity));
      });
    }
  }

  void check_needs() {
    for (const Marks::Mark& mark : constraints_.needs.all()) {
      const std::string& tag = constraints_.needs.label(mark.label);
      note(!machine_.offers(node_of_[mark.entity], tag), [&] {
        return fmt::format("{} needs {}, which its {} lacks", name(mark.entity), in_quotes(tag),
                           place(mark.entity));
      });
    }
  }

  void check_together() {
    const Marks::Mark* first = nullptr;
    for (const Marks::Mark& mark : constraints_.together.all()) {
      first = first != nullptr && first->label == mark.label ? first : &mark;
      note(node_of_[mark.entity] != node_of_[first->entity], [&] {
        return fmt::format("{} and {} must be together ({}), but are on {} and {}",
                           name(first->entity), name(mark.entity),
                           in_quotes(constraints_.together.label(mark.label)), place(first->entity),
                           place(mark.entity));
      });
    }
  }

  void check_apart() {
    std::vector<const Marks::Mark*> last_on(constraints_.apart.empty() ? 0 : machine_.host_count);
    for (const Marks::Mark& mark : constraints_.apart.all()) {
      const NodeId node = node_of_[mark.entity];
      const Marks::Mark* other = std::exchange(last_on[machine_.host(node)], &mark);
      note(other != nullptr && other->label == mark.label, [&] {
        return fmt::format("{} and {} must be apart ({}), but share the host {}",
                           name(other->entity), name(mark.entity),
                           in_quotes(constraints_.apart.label(mark.label)),
                           in_quotes(machine_.host_name(node)));
      });
    }
  }

  void check_memory() {
    const std::vector<std::int64_t>& needs = constraints_.memory;
    std::vector<std::int64_t> used(needs.empty() ? 0 : machine_.node_count, 0);
    std::vector<EntityIndex> largest(used.size(), -1);
    for (EntityIndex entity = 0; entity < std::ssize(needs); ++entity) {
      EntityIndex& top = largest[node_of_[entity]];
      top = top < 0 || needs[entity] > needs[top] ? entity : top;
      used[node_of_[entity]] += needs[entity];
    }
    for (NodeId node = 0; node < std::ssize(used); ++node) {
      note(used[node] > machine_.memory(node), [&] {
        return fmt::format("{} has {} of memory, but its entities need {}, and {} the most",
                           place(largest[node]), in_bytes(machine_.memory(node)),
                           in_bytes(used[node]), name(largest[node]));
      });
    }
  }

  const Hierarchy& hierarchy_;
  const ConstraintData& constraints_;
  const MachineData& machine_;
  const std::vector<NodeId>& node_of_;
  std::int64_t breaches_ = 0;
  std::string first_;
};

}  // namespace

std::string find_broken_constraint(const Hierarchy& hierarchy, const Machine& machine,
                                   const Plan& plan) {
  return Verifier(hierarchy, machine, plan).run();
}

}  // namespace kinplace::detail
