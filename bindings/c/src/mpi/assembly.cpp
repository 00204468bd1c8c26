#include <kinplace/runtime/assembly.hpp>
#include <kinplace/runtime/sparse_matrix.hpp>

#include "mpi/call.hpp"
#include "mpi/fields.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_reverse_halo {
  std::shared_ptr<Shared> shared;
  ReverseHalo value;
};

struct kinplace_assembly {
  std::shared_ptr<Shared> shared;
  Assembly value;
};

struct kinplace_matrix {
  std::shared_ptr<Shared> shared;
  SparseMatrix value;
};

namespace {

template <class Target>
kinplace_status create_assembly(const kinplace_distribution* distribution, int64_t count,
                                const Target* targets, const char* name,
                                Assembly (*make)(const Distribution&, std::span<const Target>),
                                kinplace_assembly** assembly) {
  return guarded(assembly, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const std::span<const Target> given = shared->agreed([&] {
      require_pointer(assembly, "assembly");
      return checked(targets, count, name);
    });
    return std::make_unique<kinplace_assembly>(shared, make(shared->distribution, given));
  });
}

kinplace_status assemble(const kinplace_assembly* assembly, decltype(&Assembly::add) method,
                         const kinplace_field& values, const kinplace_field& out, int op) {
  return guarded([&] {
    Call call(checked(assembly, "assembly").shared);
    ConstNumberField from = Call::refused();
    NumberField to = Call::refused();
    Op choice = Op::sum;
    call.check([&] {
      from = number_input(values, "values");
      to = number_output(out);
      choice = operation(op);
    });
    call.run(
        [&](Distribution& /*self*/) { (assembly->value.*method)(call.first(from), to, choice); });
  });
}

kinplace_status create_matrix(const kinplace_distribution* distribution,
                              const kinplace_field& coefficients, bool is_stencil,
                              kinplace_matrix** matrix) {
  return guarded(matrix, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const ConstNumberField given = shared->agreed([&] {
      require_pointer(matrix, "matrix");
      return number_input(coefficients, "coefficients");
    });
    return std::make_unique<kinplace_matrix>(
        shared, is_stencil ? SparseMatrix::stencil(shared->distribution, given)
                           : SparseMatrix(shared->distribution, given));
  });
}

}  // namespace

kinplace_status kinplace_reverse_halo_create(const kinplace_distribution* distribution,
                                             kinplace_field out, int op,
                                             kinplace_reverse_halo** halo) {
  return guarded(halo, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const auto [field, choice] = shared->agreed([&] {
      require_pointer(halo, "halo");
      return std::pair(number_output(out), operation(op));
    });
    return std::make_unique<kinplace_reverse_halo>(
        shared, ReverseHalo(shared->distribution, field, choice));
  });
}

kinplace_status kinplace_reverse_halo_exchange(kinplace_reverse_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.exchange(); });
}

kinplace_status kinplace_reverse_halo_begin(kinplace_reverse_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.begin(); });
}

kinplace_status kinplace_reverse_halo_wait(kinplace_reverse_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.wait(); });
}

void kinplace_reverse_halo_free(kinplace_reverse_halo* halo) {
  delete halo;
}

kinplace_status kinplace_assembly_to_rows(const kinplace_distribution* distribution, int64_t count,
                                          const int32_t* rows, kinplace_assembly** assembly) {
  return create_assembly(distribution, count, rows, "rows", Assembly::to_rows, assembly);
}

kinplace_status kinplace_assembly_to_entities(const kinplace_distribution* distribution,
                                              int64_t count, const int64_t* ids,
                                              kinplace_assembly** assembly) {
  return create_assembly(distribution, count, ids, "ids", Assembly::to_entities, assembly);
}

kinplace_status kinplace_assembly_to_links(const kinplace_distribution* distribution, int64_t count,
                                           const kinplace_link* links,
                                           kinplace_assembly** assembly) {
  return create_assembly(distribution, count, reinterpret_cast<const Link*>(links), "links",
                         Assembly::to_links, assembly);
}

kinplace_status kinplace_assembly_add(const kinplace_assembly* assembly, kinplace_field values,
                                      kinplace_field out, int op) {
  return assemble(assembly, &Assembly::add, values, out, op);
}

kinplace_status kinplace_assembly_reduce(const kinplace_assembly* assembly, kinplace_field values,
                                         kinplace_field out, int op) {
  return assemble(assembly, &Assembly::reduce, values, out, op);
}

void kinplace_assembly_free(kinplace_assembly* assembly) {
  delete assembly;
}

kinplace_status kinplace_matrix_create(const kinplace_distribution* distribution,
                                       kinplace_field coefficients, kinplace_matrix** matrix) {
  return create_matrix(distribution, coefficients, false, matrix);
}

kinplace_status kinplace_stencil_create(const kinplace_distribution* distribution,
                                        kinplace_field coefficients, kinplace_matrix** matrix) {
  return create_matrix(distribution, coefficients, true, matrix);
}

kinplace_status kinplace_set_coefficients(kinplace_matrix* matrix, kinplace_field coefficients) {
  return guarded([&] {
    auto& self = checked(matrix, "matrix");
    self.value.set_coefficients(
        self.shared->agreed([&] { return number_input(coefficients, "coefficients"); }));
  });
}

kinplace_status kinplace_multiply(kinplace_matrix* matrix, kinplace_field x, kinplace_field out) {
  return guarded([&] {
    Call call(checked(matrix, "matrix").shared);
    ConstNumberField from = Call::refused();
    NumberField to = Call::refused();
    call.check([&] {
      from = number_input(x, "x");
      to = number_output(out);
    });
    call.run([&](Distribution& /*self*/) { matrix->value.multiply(call.first(from), to); });
  });
}

void kinplace_matrix_free(kinplace_matrix* matrix) {
  delete matrix;
}
