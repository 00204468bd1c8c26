#include "stored_form.hpp"

#include <bit>
#include <ranges>
#include <type_traits>

#include "partition/constraint_data.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace::python {
namespace {

static_assert(std::endian::native == std::endian::little);

/// One label of a kind of constraint, and the entities that have it.
struct StoredLabel {
  std::string label;
  std::vector<EntityIndex> entities;
};

/// Calls `visit` with the members of `record` in their stored order. A new member fails to compile
/// here, because it needs a new version of the pickles.
template <class Record, class Visit>
void visit_members(Record& record, Visit& visit) {
  if constexpr (std::is_same_v<const Record, const StoredLabel>) {
    visit(record.label, record.entities);
  } else if constexpr (std::is_same_v<const Record, const detail::WeightColumn>) {
    auto& [name, weights, places, given, lacks] = record;
    visit(name, weights, places, given, lacks);
  } else {
    auto& [names, name_offsets, captions, weight_name, weights, places, given, further, lacks,
           implied, parents, family_weights, family_places, child_offsets, children] = record;
    visit(names, name_offsets, captions, weight_name, weights, places, given, further, lacks,
          implied, parents, family_weights, family_places, child_offsets, children);
  }
}

template <class List>
concept ListOfNumbers =
    std::ranges::contiguous_range<List> && std::is_arithmetic_v<typename List::value_type>;

class ByteWriter {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }

  [[nodiscard]] nb::bytes result() const { return nb::bytes(bytes_.data(), bytes_.size()); }

 private:
  template <class Value>
  void write(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (ListOfNumbers<Value>) {
      write(std::uint64_t{value.size()});
      bytes_.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
    } else if constexpr (std::ranges::range<Value>) {
      write(std::uint64_t{value.size()});
      for (const auto& element : value) {
        write(element);
      }
    } else {
      visit_members(value, *this);
    }
  }

  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(const nb::bytes& bytes) : rest_(bytes.c_str(), bytes.size()) {}

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

 private:
  void require(std::uint64_t size) const {
    if (size > rest_.size()) {
      throw InputError("this pickle ends too early; make it again");
    }
  }

  void take(void* to, std::size_t size) {
    require(size);
    rest_.remove_prefix(rest_.copy(static_cast<char*>(to), size));
  }

  std::uint64_t read_length() {
    std::uint64_t length = 0;
    take(&length, sizeof length);
    require(length);
    return length;
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      take(&value, sizeof value);
    } else if constexpr (ListOfNumbers<Value>) {
      value.resize(read_length());
      take(value.data(), std::span(value).size_bytes());
    } else if constexpr (std::ranges::range<Value>) {
      value.clear();
      for (std::uint64_t left = read_length(); left > 0; --left) {
        typename Value::value_type element{};
        read(element);
        value.push_back(std::move(element));
      }
    } else {
      visit_members(value, *this);
    }
  }

  std::string_view rest_;
};

nb::bytes store_entities(const Hierarchy& hierarchy) {
  ByteWriter write;
  write(hierarchy.data());
  return write.result();
}

Hierarchy restore_entities(const nb::bytes& stored) {
  detail::HierarchyData data;
  ByteReader read(stored);
  read(data);
  return Hierarchy(std::move(data));
}

// Labels keep their order, on which a plan may depend.
nb::bytes store_constraints(const Hierarchy& hierarchy) {
  const auto& [memory, pins, together, apart, needs] = hierarchy.constraint_data();
  ByteWriter write;
  write(memory);
  for (const detail::Marks* marks : {&pins, &together, &apart, &needs}) {
    std::vector<StoredLabel> labels(marks->label_count());
    for (const auto [label, entity] : marks->all()) {
      labels[label].label = marks->label(label);
      labels[label].entities.push_back(entity);
    }
    write(labels);
  }
  return write.result();
}

Hierarchy restore_constraints(const Hierarchy& base, const nb::bytes& stored) {
  detail::ConstraintData data;
  ByteReader read(stored);
  read(data.memory);
  for (detail::Marks* marks : {&data.pins, &data.together, &data.apart, &data.needs}) {
    std::vector<StoredLabel> labels;
    read(labels);
    for (const auto& [label, entities] : labels) {
      for (const EntityIndex entity : entities) {
        marks->add(entity, label);
      }
    }
  }
  return {base, std::move(data)};
}

}  // namespace

void bind_stored_form(nb::module_& module) {
  module.def("store_entities", store_entities);
  module.def("restore_entities", restore_entities);
  module.def("store_constraints", store_constraints);
  module.def("restore_constraints", restore_constraints);
}

}  // namespace kinplace::python
