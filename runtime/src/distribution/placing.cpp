// Makes a Distribution from the blocks of a DistributedHierarchy and their plans.
#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "distribution/distribution_data.hpp"
#include "files/blocks.hpp"

namespace kinplace {

Distribution::Distribution(const DistributedHierarchy& hierarchy, const Plan& plan) {
  const auto context = std::make_shared<detail::Context>(hierarchy.comm().get());
  const std::optional<Hierarchy> whole = hierarchy.gather();
  const Plan all = detail::gather_plan(hierarchy, plan);
  data_ = std::make_shared<detail::DistributionData>(
      context, detail::scatter_shares(context->comm, whole ? &*whole : nullptr, &all));
}

}  // namespace kinplace
