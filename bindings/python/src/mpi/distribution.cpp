#include <variant>

#include <nanobind/stl/variant.h>

#include "fields.hpp"

namespace kinplace::python {
namespace {

using Number = std::variant<std::int64_t, double>;

Distribution from_links(MPI_Fint comm, const Ids& ids, const Pairs& parents,
                        const Pairs& neighbours) {
  return {MPI_Comm_f2c(comm), span_of(ids), pairs_of<Link>(parents), pairs_of<Link>(neighbours)};
}

Distribution from_plan(MPI_Fint comm, const Hierarchy& hierarchy, const Machine& machine,
                       const Vector<NodeId>& node_of) {
  const auto nodes = span_of(node_of);
  const Plan plan{.node_of = {nodes.begin(), nodes.end()}, .machine = machine};
  return {MPI_Comm_f2c(comm), &hierarchy, &plan};
}

auto link_ends(const std::vector<Link>& links) {
  std::vector<EntityId> ends;
  ends.reserve(2 * links.size());
  for (const auto& [from, to] : links) {
    ends.insert(ends.end(), {from, to});
  }
  return to_numpy(std::move(ends));
}

auto rows_of_ids(const Distribution& self, const Ids& ids) {
  std::vector<std::int32_t> rows;
  rows.reserve(ids.size());
  for (const EntityId id : span_of(ids)) {
    rows.push_back(static_cast<std::int32_t>(self.row_of(id).value_or(-1)));
  }
  return to_numpy(std::move(rows));
}

Number total_of(Distribution& self, const Input& values, int op) {
  return input(values).visit([&](auto view) -> Number { return self.total(view, Op(op)); });
}

Number dot_of(Distribution& self, const Input& x, const Input& y) {
  return input(x).visit([&]<class T>(MatrixView<const T> view) -> Number {
    return self.dot(view, input(y).as<T>());
  });
}

auto extremum_of(Distribution& self, const Input& values, bool is_max) {
  return input(values).visit([&](auto view) {
    const auto found = is_max ? self.argmax(view) : self.argmin(view);
    return std::pair(Number(found.value), found.entity);
  });
}

void reduce_families(Distribution& self, const Input& values, const Output& out, int op,
                     bool over_subtrees) {
  if (over_subtrees) {
    self.reduce_subtrees(input(values), output(out), Op(op));
  } else {
    self.reduce_to_parents(input(values), output(out), Op(op));
  }
}

void bind_share(nb::class_<Distribution>& type) {
  using Self = const Distribution&;
  type.def("entities", [](Self self) { return copied(self.entities()); })
      .def("ghosts", [](Self self) { return copied(self.ghosts()); })
      .def("parents", [](Self self) { return copied(self.parents()); })
      .def("parent_rows", [](Self self) { return copied(self.parent_rows()); })
      .def("families", [](Self self) { return copied(self.families()); })
      .def("neighbour_offsets", [](Self self) { return copied(self.neighbours().offsets); })
      .def("neighbour_rows", [](Self self) { return copied(self.neighbours().rows); })
      .def("parent_links", [](Self self) { return link_ends(self.parent_links()); })
      .def("neighbour_links", [](Self self) { return link_ends(self.neighbour_links()); })
      .def("row_count", &Distribution::row_count)
      .def("global_count", &Distribution::global_count)
      .def("row_of", rows_of_ids)
      .def("owner_of",
           [](Self self, const Ids& ids) {
             return to_numpy(without_gil([&] { return self.owner_of(span_of(ids)); }));
           })
      .def("request_ghosts", [](Distribution& self, const Ids& ids) {
        return to_numpy(without_gil([&] { return self.request_ghosts(span_of(ids)); }));
      });
}

}  // namespace

void bind_distribution(nb::module_& module) {
  nb::class_<Distribution> type(module, "Distribution");
  bind_share(type);
  type.def_static("from_links", from_links, WithoutGil())
      .def_static("from_plan", from_plan, WithoutGil())
      .def_static(
          "from_plan",
          [](MPI_Fint comm) { return Distribution(MPI_Comm_f2c(comm), nullptr, nullptr); },
          WithoutGil())
      .def("total", total_of, WithoutGil())
      .def("dot", dot_of, WithoutGil())
      .def("extremum", extremum_of, WithoutGil())
      .def("reduce", reduce_families, WithoutGil())
      .def(
          "broadcast",
          [](Distribution& self, const Input& values, const Output& out) {
            self.broadcast_to_children(input(values), output(out));
          },
          WithoutGil());
}

}  // namespace kinplace::python
