// The calls that move entities or their rows: between ranks, and to and from checkpoints.
#include "fields.hpp"

namespace kinplace::python {
namespace {

/// Runs `receive`, which puts rows of `row_bytes` in a Room, and returns its offsets and the bytes.
template <class Receive>
auto received(Index row_bytes, const Receive& receive) {
  struct Arrivals {
    Index row_bytes;
    std::vector<std::uint8_t> bytes;
  } arrivals{row_bytes, {}};
  const Migration::Room room{&arrivals, [](void* context, Index count) -> void* {
                               auto& self = *static_cast<Arrivals*>(context);
                               self.bytes.resize(count * self.row_bytes);
                               return self.bytes.data();
                             }};
  auto offsets = without_gil([&] { return receive(room); });
  return std::pair(to_numpy(std::move(offsets)), to_numpy(std::move(arrivals.bytes)));
}

Index bytes_in_row(const Input& values) {
  return static_cast<Index>(values.shape(1) * values.itemsize());
}

auto carry_ragged(const Migration& self, const Vector<Index>& offsets, const Input& values) {
  return received(bytes_in_row(values), [&](Migration::Room room) {
    return self.migrate_ragged(span_of(offsets), {input(values).data, values.nbytes()},
                               bytes_in_row(values), room);
  });
}

auto send_records(const Distribution& self, const Ids& ids, const Input& records) {
  return received(bytes_in_row(records), [&](Migration::Room room) {
    return send_to_owners(self, span_of(ids), input(records), room);
  });
}

Migration change_entities(Distribution& self, const Ids& removed, const Ids& added,
                          const Pairs& parents, const Pairs& neighbours, const Ids& cleared_parents,
                          const Ids& cleared_neighbours) {
  return self.change({span_of(removed), span_of(added), pairs_of<Link>(parents),
                      pairs_of<Link>(neighbours), span_of(cleared_parents),
                      span_of(cleared_neighbours)});
}

/// The first members of RebalanceOptions: imbalance, steps, move_cost, always and speed.
using Goal = std::tuple<double, double, std::optional<double>, bool, double>;
/// The others: memory, memory_cap, pins, together and apart.
using Rules = std::tuple<Vector<std::int64_t>, std::optional<std::int64_t>, Pairs, Pairs, Pairs>;

Migration rebalance_entities(Distribution& self, const Input& costs, const Goal& goal,
                             const Rules& rules) {
  const auto& [imbalance, steps, move_cost, always, speed] = goal;
  const auto& [memory, memory_cap, pins, together, apart] = rules;
  return self.rebalance(
      input(costs).as<double>(),
      {imbalance, steps, move_cost, always, speed, span_of(memory), memory_cap, pairs_of<Pin>(pins),
       pairs_of<Membership>(together), pairs_of<Membership>(apart)});
}

void bind_migrations(nb::module_& module) {
  nb::class_<Migration>(module, "Migration")
      .def("moved", &Migration::moved)
      .def("new_count", &Migration::new_count)
      .def("balance",
           [](const Migration& self) {
             const auto& [imbalance, balanced, cause] = self.balance();
             return std::tuple(imbalance, balanced, cause);
           })
      .def(
          "migrate",
          [](const Migration& self, const Input& from, const Output& to) {
            self.migrate(input(from), output(to));
          },
          WithoutGil())
      .def("migrate_ragged", carry_ragged);
  module.def("change", change_entities, WithoutGil());
  module.def("rebalance", rebalance_entities, WithoutGil());
  module.def(
      "migrate_to",
      [](Distribution& self, const Vector<int>& ranks) { return self.migrate_to(span_of(ranks)); },
      WithoutGil());
  module.def("plan_ghost_copies", detail::plan_ghost_copies, WithoutGil());
}

/// A checkpoint's fields have one element in each row, so that it is read without their types.
template <class Byte>
BasicAnyField<Byte> whole_rows(const BasicAnyField<Byte>& field) {
  return {field.data, field.rows, field.cols * field.element_size};
}

// The Python package describes a checkpoint's contents in a text, which is saved with its length.
constexpr std::string_view text_name = "kinplace.mpi";
constexpr std::string_view length_name = "kinplace.mpi.length";

void write_checkpoint(const Distribution& self, const std::filesystem::path& path,
                      const std::vector<std::pair<std::string, Input>>& fields,
                      const std::string& text) {
  CheckpointWriter writer(self, path);
  writer.write_value(length_name, static_cast<std::uint16_t>(text.size()));
  writer.write_value_bytes(text_name, std::as_bytes(std::span(text)));
  for (const auto& [name, field] : fields) {
    writer.write_field(name, whole_rows(input(field)));
  }
  writer.commit();
}

std::string checkpoint_text(const CheckpointReader& self) {
  if (!self.contains(text_name)) {
    throw InputError("this checkpoint was not written from Python, so its types are unknown");
  }
  std::string text(self.read_value<std::uint16_t>(length_name), ' ');
  self.read_value_bytes(text_name, std::as_writable_bytes(std::span(text)));
  return text;
}

void bind_checkpoints(nb::module_& module) {
  module.def("write_checkpoint", write_checkpoint, WithoutGil());
  nb::class_<CheckpointReader>(module, "CheckpointReader")
      .def_static(
          "open",
          [](MPI_Fint comm, const std::filesystem::path& path) {
            return CheckpointReader(MPI_Comm_f2c(comm), path);
          },
          WithoutGil())
      .def("text", checkpoint_text)
      .def("distribution", &CheckpointReader::read_distribution, WithoutGil())
      .def(
          "read",
          [](const CheckpointReader& self, const std::string& name, const Distribution& cells,
             const Output& out) { self.read_field(name, cells, whole_rows(output(out))); },
          WithoutGil());
}

}  // namespace

void bind_moves(nb::module_& module) {
  bind_migrations(module);
  bind_checkpoints(module);
  module.def("send_to_owners", send_records);
  module.def(
      "gather",
      [](const Distribution& self, const Input& field, const Output& whole, int root) {
        gather(self, AnyConstField(input(field)), output(whole), {.root = root});
      },
      WithoutGil());
  module.def(
      "scatter",
      [](const Distribution& self, const Input& whole, const Output& field, int root) {
        scatter(self, AnyConstField(input(whole)), output(field), {.root = root});
      },
      WithoutGil());
}

}  // namespace kinplace::python
