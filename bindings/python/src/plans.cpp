#include "bindings.hpp"
#include "interruptible.hpp"

namespace kinplace::python {
namespace {

/// The inputs that every call about a plan needs. A plan itself is passed as an array of nodes.
struct Problem {
  Hierarchy hierarchy;
  Machine machine;
  PlanOptions options;
};

template <class AnyPlan>
AnyPlan plan_of(const Vector<NodeId>& node_of) {
  const auto nodes = span_of(node_of);
  return {.node_of = {nodes.begin(), nodes.end()}};
}

template <class Work>
auto nodes_without_gil(const Work& work) {
  std::vector<NodeId> node_of;
  {
    const nb::gil_scoped_release release;
    node_of = work().node_of;
  }
  return to_numpy(std::move(node_of));
}

template <class Work>
auto nodes_interruptibly(const Work& work) {
  std::vector<NodeId> node_of;
  run_interruptibly([&] { node_of = work().node_of; });
  return to_numpy(std::move(node_of));
}

/// Converts a figure to an int if it is whole, as the programs' JSON does, or else to a float.
nb::object number(const std::optional<Decimal>& figure) {
  if (!figure) {
    return nb::none();
  }
  const std::string text = figure->to_string();
  if (text.find('.') == std::string::npos) {
    return nb::int_(nb::str(text.c_str()));
  }
  return nb::float_(figure->to_double());
}

nb::object sentence(const std::string& text) {
  return text.empty() ? nb::none() : decode(text);
}

/// Returns the fields of the Python class Balance for each weight.
nb::list balances(const Score& score) {
  nb::list all;
  for (const Balance& one : score.loads) {
    all.append(nb::make_tuple(decode(one.name), number(one.max_load), number(one.limit),
                              number(one.min_load)));
  }
  return all;
}

nb::dict figures(const Problem& problem, const Vector<NodeId>& node_of) {
  Score score;
  run_interruptibly([&] {
    score = score_plan(problem.hierarchy, problem.machine, plan_of<Plan>(node_of), problem.options);
  });
  nb::dict fields;
  fields["splits"] = number(score.splits);
  fields["strays"] = number(score.strays);
  fields["traffic"] = number(score.traffic);
  fields["lower_bound"] = number(score.lower_bound);
  fields["optimal"] = score.optimal;
  fields["max_load"] = number(score.max_load);
  fields["limit"] = number(score.limit);
  fields["min_load"] = number(score.min_load);
  fields["loads"] = balances(score);
  fields["disconnected_nodes"] = score.disconnected_nodes;
  fields["disconnection"] = sentence(score.disconnection);
  fields["bound_is_loose"] = score.bound_is_loose;
  fields["balanced"] = score.balanced;
  fields["empty_nodes"] = score.empty_nodes;
  fields["host_splits"] = number(score.host_splits);
  fields["host_traffic"] = number(score.host_traffic);
  fields["imbalance_cause"] = sentence(score.imbalance_cause);
  fields["broken_constraint"] = sentence(score.broken_constraint);
  return fields;
}

void bind_planning(nb::class_<Problem>& type) {
  type.def("__init__", [](Problem* self, const Hierarchy& hierarchy, const Machine& machine,
                          int objective, double imbalance, double min_load, bool connected,
                          int effort, std::uint64_t seed, int threads) {
    new (self) Problem{hierarchy,
                       machine,
                       {static_cast<Objective>(objective), imbalance, static_cast<Effort>(effort),
                        seed, threads, min_load, connected}};
  });
  type.def("plan", [](const Problem& self) {
    return nodes_interruptibly(
        [&] { return make_plan(self.hierarchy, self.machine, self.options); });
  });
  type.def("replan", [](const Problem& self, const Vector<NodeId>& old, double max_moved) {
    return nodes_interruptibly([&] {
      return replan(self.hierarchy, self.machine, plan_of<OldPlan>(old), self.options, max_moved);
    });
  });
  type.def("moved_weight", [](const Problem& self, const Vector<NodeId>& old,
                              const Vector<NodeId>& now) {
    return number(count_moves(self.hierarchy, plan_of<OldPlan>(old), plan_of<Plan>(now)).weight);
  });
  type.def("score", figures);
}

void bind_files(nb::class_<Problem>& type) {
  using Path = const std::filesystem::path&;
  type.def("read_plan",
           [](const Problem& self, Path path, const Reading& reading, nb::handle warnings) {
             const ReadOptions options = collecting(warnings, reading, self.options.threads);
             return nodes_without_gil(
                 [&] { return read_plan(path, self.hierarchy, self.machine, options); });
           });
  type.def("read_old_plan",
           [](const Problem& self, Path path, const Reading& reading, nb::handle warnings) {
             const ReadOptions options = collecting(warnings, reading, self.options.threads);
             return nodes_without_gil(
                 [&] { return read_old_plan(path, self.hierarchy, self.machine, options); });
           });
  type.def("write_plan", [](const Problem& self, Path path, const Vector<NodeId>& node_of,
                            bool raw_ids) {
    const nb::gil_scoped_release release;
    write_plan(path, self.hierarchy, self.machine, plan_of<Plan>(node_of), {.raw_ids = raw_ids});
  });
  type.def("write_report", [](const Problem& self, Path path, const Vector<NodeId>& node_of,
                              const std::string& title) {
    run_interruptibly([&] {
      write_report(path, self.hierarchy, self.machine, plan_of<Plan>(node_of), self.options, title);
    });
  });
}

}  // namespace

void bind_plans(nb::module_& module) {
  module.attr("new_entity") = OldPlan::new_entity;
  module.attr("lost_node") = OldPlan::lost_node;
  nb::class_<Problem> type(module, "Problem");
  type.def("hierarchy", [](const Problem& problem) { return problem.hierarchy; });
  type.def("options", [](const Problem& problem) {
    const PlanOptions& options = problem.options;
    return std::tuple(static_cast<int>(options.objective), options.imbalance, options.min_load,
                      options.connected, static_cast<int>(options.effort), options.seed,
                      options.threads);
  });
  bind_planning(type);
  bind_files(type);
}

}  // namespace kinplace::python
