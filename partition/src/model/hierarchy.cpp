#include <utility>

#include <kinplace/partition/hierarchy.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace {

Hierarchy::Hierarchy(detail::HierarchyData data)
    : data_(std::make_shared<const detail::HierarchyData>(std::move(data))) {}

}  // namespace kinplace
