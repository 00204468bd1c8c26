#include <tuple>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/checkpoint.hpp>

#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_writer {
  std::shared_ptr<Shared> shared;
  CheckpointWriter value;
  /// Whether a write failed, alike on all ranks. Commit checks it, as callers may ignore a status.
  bool has_failed = false;
};

struct kinplace_reader {
  std::shared_ptr<Shared> shared;
  CheckpointReader value;
};

namespace {

template <class Write>
kinplace_status add_to_checkpoint(kinplace_writer* writer, const Write& write) {
  const kinplace_status status = guarded([&] { write(checked(writer, "writer")); });
  if (status != KINPLACE_OK && writer != nullptr) {
    writer->has_failed = true;
  }
  return status;
}

}  // namespace

kinplace_status kinplace_writer_create(const kinplace_distribution* distribution, const char* path,
                                       kinplace_writer** writer) {
  return guarded(writer, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const std::string name = shared->agreed([&] {
      require_pointer(writer, "writer");
      return text(path, "path");
    });
    return std::make_unique<kinplace_writer>(shared, CheckpointWriter(shared->distribution, name));
  });
}

kinplace_status kinplace_write_field(kinplace_writer* writer, const char* name,
                                     kinplace_field values) {
  return add_to_checkpoint(writer, [&](kinplace_writer& self) {
    const auto [key, field] = self.shared->agreed(
        [&] { return std::pair(text(name, "name"), any_input(values, "values")); });
    self.value.write_field(key, field);
  });
}

kinplace_status kinplace_write_ragged(kinplace_writer* writer, const char* name,
                                      int64_t entity_count, const int64_t* counts,
                                      kinplace_field values) {
  return add_to_checkpoint(writer, [&](kinplace_writer& self) {
    const auto [key, offsets, from] = self.shared->agreed([&] {
      return std::tuple(text(name, "name"), offsets_of(entity_count, counts),
                        Values(values, "values"));
    });
    self.value.write_ragged(key, offsets, from.bytes, from.element_size);
  });
}

kinplace_status kinplace_write_value(kinplace_writer* writer, const char* name, const void* value,
                                     size_t size) {
  return add_to_checkpoint(writer, [&](kinplace_writer& self) {
    const auto [key, bytes] = self.shared->agreed([&] {
      return std::pair(text(name, "name"),
                       checked(static_cast<const std::byte*>(value), size, "value"));
    });
    self.value.write_value_bytes(key, bytes);
  });
}

kinplace_status kinplace_commit(kinplace_writer* writer) {
  return guarded([&] {
    auto& self = checked(writer, "writer");
    if (self.has_failed) {
      throw InputError(
          "a write to this checkpoint failed, so it replaces no older one; begin a new one");
    }
    self.value.commit();
  });
}

void kinplace_writer_free(kinplace_writer* writer) {
  delete writer;
}

kinplace_status kinplace_reader_create(MPI_Comm comm, const char* path, kinplace_reader** reader,
                                       kinplace_distribution** distribution) {
  give(distribution, nullptr);
  return guarded(reader, [&] {
    std::string name;
    collectively(comm, [&] {
      require_pointer(reader, "reader");
      require_pointer(distribution, "distribution");
      name = text(path, "path");
    });
    CheckpointReader opened(comm, name);
    const auto shared = std::make_shared<Shared>(comm, opened.read_distribution());
    auto made = std::make_unique<kinplace_reader>(shared, std::move(opened));
    *distribution = new kinplace_distribution{shared};
    return made;
  });
}

kinplace_status kinplace_read_field(const kinplace_reader* reader, const char* name,
                                    kinplace_field out) {
  return guarded([&] {
    const auto& self = checked(reader, "reader");
    const auto [key, field] =
        self.shared->agreed([&] { return std::pair(text(name, "name"), any_output(out)); });
    self.value.read_field(key, self.shared->distribution, field);
  });
}

kinplace_status kinplace_read_counts(const kinplace_reader* reader, const char* name,
                                     int64_t entity_count, int64_t* counts) {
  return guarded([&] {
    const auto& self = checked(reader, "reader");
    const Distribution& distribution = self.shared->distribution;
    const auto [key, out] = self.shared->agreed([&] {
      require_count(entity_count, std::ssize(distribution.entities()), "counts");
      return std::pair(text(name, "name"), checked(counts, entity_count, "counts"));
    });
    const std::vector<Index> offsets = self.value.read_offsets(key, distribution);
    for (std::size_t row = 0; row < out.size(); ++row) {
      out[row] = offsets[row + 1] - offsets[row];
    }
  });
}

kinplace_status kinplace_read_ragged(const kinplace_reader* reader, const char* name,
                                     kinplace_field out) {
  return guarded([&] {
    const auto& self = checked(reader, "reader");
    auto [key, to] =
        self.shared->agreed([&] { return std::pair(text(name, "name"), Values(out, "out")); });
    std::ignore =
        self.value.read_ragged(key, self.shared->distribution, to.element_size, to.as_room());
  });
}

kinplace_status kinplace_read_value(const kinplace_reader* reader, const char* name, void* value,
                                    size_t size) {
  return guarded([&] {
    checked(reader, "reader")
        .value.read_value_bytes(text(name, "name"),
                                checked(static_cast<std::byte*>(value), size, "value"));
  });
}

void kinplace_reader_free(kinplace_reader* reader) {
  delete reader;
}
