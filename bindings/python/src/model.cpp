#include "bindings.hpp"

namespace kinplace::python {
namespace {

using Labels = std::vector<std::string>;
/// One entity's constraints: its index, memory, pin, together, apart and needs.
using ConstraintRow = std::tuple<EntityIndex, std::int64_t, std::string, Labels, Labels, Labels>;
/// The members of a Node: name, speed, memory, gpus, host and tags.
using NodeRow =
    std::tuple<std::string, double, std::optional<std::int64_t>, int, std::string, Labels>;

/// Returns an id's text as the bytes that a file would have.
nb::bytes name_of(nb::handle id) {
  PyObject* encoded = PyUnicode_AsEncodedString(nb::str(id).ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) {
    throw nb::python_error();
  }
  return nb::steal<nb::bytes>(encoded);
}

/// `weights` holds the first weight of every entity, then the second, and so on. `family_weights`
/// has an element for each entity, and `parentless_weights` one for each of `families`.
Hierarchy build(const nb::list& ids, const Vector<double>& weights, int weight_count,
                const Vector<EntityIndex>& links, const Vector<double>& family_weights,
                const std::vector<std::vector<EntityIndex>>& families,
                const Vector<double>& parentless_weights) {
  HierarchyBuilder builder;
  const std::size_t count = ids.size();
  for (std::size_t entity = 0; entity < count; ++entity) {
    const nb::bytes name = name_of(ids[entity]);
    builder.add_entity({name.c_str(), name.size()}, weights(entity));
  }
  const nb::gil_scoped_release release;
  for (int which = 1; which < weight_count; ++which) {
    builder.add_weights(span_of(weights).subspan(which * count, count));
  }
  for (std::size_t at = 0; at + 1 < links.size(); at += 2) {
    builder.add_link(links(at), links(at + 1));
  }
  for (std::size_t parent = 0; parent < family_weights.size(); ++parent) {
    builder.set_family_weight(static_cast<EntityIndex>(parent), family_weights(parent));
  }
  for (std::size_t family = 0; family < families.size(); ++family) {
    builder.add_family(families[family], parentless_weights(family));
  }
  return builder.build();
}

/// Makes a hypergraph of `count` entities, or a graph if there is no count.
Hierarchy from_csr(std::optional<EntityIndex> count, const Vector<std::int64_t>& offsets,
                   const Vector<EntityIndex>& members, const Vector<double>& weights,
                   int weight_count, const Vector<double>& family_weights) {
  const nb::gil_scoped_release release;
  const CsrOptions options{.weights = span_of(weights),
                           .weight_count = weight_count,
                           .family_weights = span_of(family_weights)};
  return count ? hypergraph_from_csr(*count, span_of(offsets), span_of(members), options)
               : graph_from_csr(span_of(offsets), span_of(members), options);
}

/// Returns `hierarchy` with the constraints in `rows` added. The Python code has checked them.
Hierarchy constrained(const Hierarchy& hierarchy, const std::vector<ConstraintRow>& rows) {
  std::vector<EntityConstraints> added;
  added.reserve(rows.size());
  for (const auto& [entity, memory, pin, together, apart, needs] : rows) {
    added.push_back({entity, {memory, pin, together, apart, needs}});
  }
  return add_constraints(hierarchy, added);
}

Hierarchy read_file(const std::filesystem::path& path, const Reading& reading, int threads,
                    nb::handle warnings) {
  return read_hierarchy(path, collecting(warnings, reading, threads));
}

nb::list names_of(const Hierarchy& hierarchy) {
  nb::list names;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    names.append(decode(hierarchy.name(entity), "surrogateescape"));
  }
  return names;
}

auto weights_of(const Hierarchy& hierarchy) {
  std::vector<double> weights;
  weights.reserve(std::size_t{1} * hierarchy.entity_count() * hierarchy.weight_count());
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    for (int which = 0; which < hierarchy.weight_count(); ++which) {
      weights.push_back(hierarchy.weight(entity, which));
    }
  }
  return to_numpy(std::move(weights));
}

std::vector<EntityIndex> parents_of(const Hierarchy& hierarchy) {
  std::vector<EntityIndex> parents;
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    if (const auto parent = hierarchy.parent(family)) {
      parents.push_back(*parent);
    }
  }
  return parents;
}

Machine machine_of(const std::vector<NodeRow>& rows) {
  std::vector<Node> nodes;
  nodes.reserve(rows.size());
  for (const auto& [name, speed, memory, gpus, host, tags] : rows) {
    nodes.push_back({name, speed, memory, gpus, host, tags});
  }
  return Machine(std::move(nodes));
}

NodeRow row_of(const Machine& machine, NodeId position) {
  const Node node = machine.node(position);
  return {node.name, node.speed, node.memory, node.gpus, node.host, node.tags};
}

}  // namespace

void bind_model(nb::module_& module) {
  using Path = const std::filesystem::path&;
  nb::class_<Hierarchy>(module, "Hierarchy")
      .def_static("build", build)
      .def_static("from_csr", from_csr, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg(), nb::arg())
      .def_static("read", read_file, WithoutGil())
      .def("constrained", constrained, WithoutGil())
      .def(
          "read_constraints",
          [](const Hierarchy& hierarchy, Path path, const Reading& reading, nb::handle warnings) {
            return read_constraints(path, hierarchy, collecting(warnings, reading));
          },
          WithoutGil())
      .def(
          "write", [](const Hierarchy& hierarchy, Path path) { write_hierarchy(path, hierarchy); },
          WithoutGil())
      .def("__len__", &Hierarchy::entity_count)
      .def("names", names_of)
      .def("weight_count", &Hierarchy::weight_count)
      .def("weights", weights_of)
      .def("parents", parents_of);

  nb::class_<Machine>(module, "Machine")
      .def_static("uniform", Machine::uniform)
      .def_static("build", machine_of)
      .def_static(
          "read",
          [](Path path, const Reading& reading, nb::handle warnings) {
            return read_machine(path, collecting(warnings, reading));
          },
          WithoutGil())
      .def("__len__", &Machine::node_count)
      .def("node", row_of);
}

}  // namespace kinplace::python
