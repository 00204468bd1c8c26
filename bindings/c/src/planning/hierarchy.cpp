#include <memory>
#include <string>

#include <kinplace/partition/builder.hpp>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_builder {
  HierarchyBuilder value;
  std::int32_t first = 0;
  std::int32_t count = 0;

  [[nodiscard]] EntityIndex index(std::int32_t entity, const char* name) const {
    require_range(entity, first, std::int64_t{first} + count - 1, name);
    return entity - first;
  }

  [[nodiscard]] std::vector<EntityIndex> indices(std::span<const std::int32_t> entities,
                                                 const char* name) const {
    std::vector<EntityIndex> all;
    all.reserve(entities.size());
    for (const std::int32_t entity : entities) {
      all.push_back(index(entity, name));
    }
    return all;
  }
};

kinplace_status kinplace_builder_create(int32_t count, int32_t first, const char* const* names,
                                        const double* weights, kinplace_builder** builder) {
  return guarded(builder, [&] {
    require_pointer(builder, "builder");
    require_range(count, 0, INT32_MAX, "count");
    require_range(first, 0, 1, "first");
    auto made = std::make_unique<kinplace_builder>(HierarchyBuilder{}, first, count);
    for (std::int32_t i = 0; i < count; ++i) {
      made->value.add_entity(
          names != nullptr ? text(names[i], "a name") : std::to_string(first + i),
          weights != nullptr ? weights[i] : 1);
    }
    return made;
  });
}

kinplace_status kinplace_add_weights(kinplace_builder* builder, const char* name, int32_t count,
                                     const double* weights) {
  return guarded([&] {
    auto& self = checked(builder, "builder");
    require_count(count, self.count, "weights");
    self.value.add_weights(checked(weights, count, "weights"), optional_text(name));
  });
}

kinplace_status kinplace_add_links(kinplace_builder* builder, int64_t count,
                                   const int32_t* children, const int32_t* parents) {
  return guarded([&] {
    auto& self = checked(builder, "builder");
    const auto from = self.indices(checked(children, count, "children"), "a child");
    const auto to = self.indices(checked(parents, count, "parents"), "a parent");
    for (std::int64_t link = 0; link < count; ++link) {
      self.value.add_link(from[link], to[link]);
    }
  });
}

kinplace_status kinplace_add_family(kinplace_builder* builder, int64_t count,
                                    const int32_t* members, double weight) {
  return guarded([&] {
    auto& self = checked(builder, "builder");
    self.value.add_family(self.indices(checked(members, count, "members"), "a member"), weight);
  });
}

kinplace_status kinplace_set_family_weight(kinplace_builder* builder, int32_t parent,
                                           double weight) {
  return guarded([&] {
    auto& self = checked(builder, "builder");
    self.value.set_family_weight(self.index(parent, "parent"), weight);
  });
}

kinplace_status kinplace_constrain(kinplace_builder* builder, int32_t entity,
                                   const kinplace_constraints* constraints) {
  return guarded([&] {
    auto& self = checked(builder, "builder");
    const auto given = completed(constraints, KINPLACE_CONSTRAINTS_INIT, "constraints");
    self.value.constrain(self.index(entity, "entity"), {.memory = given.memory,
                                                        .pin = optional_text(given.pin),
                                                        .together = words(given.together),
                                                        .apart = words(given.apart),
                                                        .needs = words(given.needs)});
  });
}

kinplace_status kinplace_build(kinplace_builder* builder, kinplace_hierarchy** hierarchy) {
  return guarded(hierarchy, [&] {
    auto& self = checked(builder, "builder");
    self.count = 0;
    auto made = std::make_unique<kinplace_hierarchy>(self.value.build());
    require_pointer(hierarchy, "hierarchy");
    return made;
  });
}

void kinplace_builder_free(kinplace_builder* builder) {
  delete builder;
}

kinplace_status kinplace_read_hierarchy(const char* path, const kinplace_read_options* options,
                                        kinplace_hierarchy** hierarchy) {
  return guarded(hierarchy, [&] {
    require_pointer(hierarchy, "hierarchy");
    const auto given = completed(options, KINPLACE_READ_OPTIONS_INIT, "options");
    ReadOptions reading = read_options();
    reading.format = optional_text(given.format);
    reading.id_column = optional_text(given.id_column);
    reading.parent_column = optional_text(given.parent_column);
    reading.weight_column = optional_text(given.weight_column);
    for (const char* name : checked(given.further_weight_columns, given.further_weight_count,
                                    "further_weight_columns")) {
      reading.further_weight_columns.push_back(text(name, "a further weight column"));
    }
    reading.encoding = optional_text(given.encoding);
    reading.decimal = decimal_mark_named(optional_text(given.decimal));
    reading.parent_separator = optional_text(given.parent_separator);
    reading.literal = given.literal != 0;
    return std::make_unique<kinplace_hierarchy>(read_hierarchy(text(path, "path"), reading),
                                                reading);
  });
}

kinplace_status kinplace_read_constraints(const char* path, kinplace_hierarchy* hierarchy) {
  return guarded([&] {
    kinplace_hierarchy& self = checked(hierarchy, "hierarchy");
    self.value = read_constraints(text(path, "path"), self.value, self.reading);
  });
}

int32_t kinplace_entity_count(const kinplace_hierarchy* hierarchy) {
  return hierarchy == nullptr ? 0 : hierarchy->value.entity_count();
}

int32_t kinplace_weight_count(const kinplace_hierarchy* hierarchy) {
  return hierarchy == nullptr ? 0 : hierarchy->value.weight_count();
}

kinplace_status kinplace_entity_name(const kinplace_hierarchy* hierarchy, int32_t entity,
                                     const char** name, size_t* length) {
  return guarded([&] {
    const Hierarchy& self = checked(hierarchy, "hierarchy").value;
    require_range(entity, 0, self.entity_count() - 1, "entity, counted from 0,");
    give(name, self.name(entity).data());
    give(length, self.name(entity).size());
  });
}

void kinplace_hierarchy_free(kinplace_hierarchy* hierarchy) {
  delete hierarchy;
}
