// The patterns that are built once and used in every step.
#include <algorithm>
#include <stdexcept>

#include "fields.hpp"

namespace kinplace::python {
namespace {

using Matrices = nb::ndarray<const double, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
/// A LinkMatrices::Choice, the matrices, and each link's choice from a table.
using Times = std::tuple<int, Matrices, Vector<std::int32_t>>;

LinkMatrices link_matrices(const Times& times) {
  const auto& [choice, matrices, choices] = times;
  const auto each = Factors::each({matrices.data(), matrices.size()}, matrices.shape(0),
                                  matrices.shape(1), matrices.shape(2));
  const auto chosen = static_cast<LinkMatrices::Choice>(choice);
  return chosen == LinkMatrices::Choice::shared ? LinkMatrices::shared(each[0])
                                                : LinkMatrices{chosen, each, span_of(choices)};
}

/// Passes copies of a batch to a Python function, which may keep them. It returns the new values.
void call_on_batch(nb::handle function, const ReadyBatch& batch) {
  const nb::gil_scoped_acquire gil;
  const std::span values(batch.values.data(), batch.values.rows() * batch.values.cols());
  const nb::object result = function(copied(batch.rows), copied<double>(values));
  if (result.is_none()) {
    throw std::runtime_error("on_ready has failed");
  }
  std::ranges::copy(span_of(nb::cast<Vector<double>>(result)), values.begin());
}

void run_sweep(Sweep& self, bool is_up, const Output& field, int op,
               const std::optional<Times>& times, const std::optional<Vector<double>>& scalars,
               nb::handle on_ready) {
  SweepOptions options{.op = Op(op)};
  if (times) {
    options.times = link_matrices(*times);
  }
  if (scalars) {
    options.scalars = span_of(*scalars);
  }
  if (!on_ready.is_none()) {
    options.on_ready = [on_ready](const ReadyBatch& batch) { call_on_batch(on_ready, batch); };
  }
  const MatrixView<double> view = output(field).as<double>();
  without_gil([&] { return is_up ? self.up(view, options) : self.down(view, options); });
}

template <class Exchange, class Make>
void bind_exchange(nb::module_& module, const char* name, const Make& make) {
  nb::class_<Exchange>(module, name)
      .def_static("make", make, WithoutGil())
      .def("begin", &Exchange::begin, WithoutGil())
      .def("wait", &Exchange::wait, WithoutGil());
}

void bind_assembly(nb::module_& module) {
  using Cells = const Distribution&;
  nb::class_<Assembly>(module, "Assembly")
      .def_static(
          "to_rows",
          [](Cells cells, const Vector<std::int32_t>& rows) {
            return Assembly::to_rows(cells, span_of(rows));
          },
          WithoutGil())
      .def_static(
          "to_entities",
          [](Cells cells, const Ids& ids) { return Assembly::to_entities(cells, span_of(ids)); },
          WithoutGil())
      .def_static(
          "to_links",
          [](Cells cells, const Pairs& links) {
            return Assembly::to_links(cells, pairs_of<Link>(links));
          },
          WithoutGil())
      .def(
          "combine",
          [](const Assembly& self, const Input& terms, const Output& out, int op, bool adds) {
            (self.*(adds ? &Assembly::add : &Assembly::reduce))(input(terms), output(out), Op(op));
          },
          WithoutGil());
}

void bind_matrix(nb::module_& module) {
  nb::class_<SparseMatrix>(module, "SparseMatrix")
      .def_static(
          "make",
          [](const Distribution& cells, const Input& coefficients, bool is_stencil) {
            return is_stencil ? SparseMatrix::stencil(cells, input(coefficients))
                              : SparseMatrix(cells, input(coefficients));
          },
          WithoutGil())
      .def(
          "set_coefficients",
          [](SparseMatrix& self, const Input& values) { self.set_coefficients(input(values)); },
          WithoutGil())
      .def(
          "multiply",
          [](SparseMatrix& self, const Input& x, const Output& y) {
            self.multiply(input(x), output(y));
          },
          WithoutGil());
}

}  // namespace

void bind_patterns(nb::module_& module) {
  bind_exchange<Halo>(module, "Halo", [](const Distribution& cells, const Output& field) {
    return Halo(cells, output(field));
  });
  bind_exchange<ReverseHalo>(module, "ReverseHalo",
                             [](const Distribution& cells, const Output& field, int op) {
                               return ReverseHalo(cells, output(field), Op(op));
                             });
  bind_assembly(module);
  bind_matrix(module);
  nb::class_<Sweep>(module, "Sweep")
      .def(nb::init<const Distribution&>(), WithoutGil())
      .def("run", run_sweep, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none());
}

}  // namespace kinplace::python
