#include "distribution/distribution_data.hpp"

namespace kinplace {

DeviceLinks Distribution::device_links() const {
  const detail::Share& share = data_->share;
  const auto links = [&](const auto& placed) {
    return DeviceLinks{
        .entities = placed(entities()),
        .ghosts = placed(ghosts()),
        .neighbours = {placed(neighbours().offsets), placed(neighbours().rows)},
        .parents = placed(parents()),
        .parent_rows = placed(parent_rows()),
        .families = placed(families()),
        .children = {placed(share.families().offsets), placed(share.families().rows)}};
  };
  detail::ResidentKernels* const card = data_->context->device.backend().resident();
  if (card == nullptr) {
    return links([](auto items) { return items; });
  }
  const auto upload = [&] {
    detail::KeptLinks kept;
    kept.links = links([&]<class T>(std::span<const T> items) -> std::span<const T> {
      const void* const copy = kept.arrays.emplace_back(*card, std::as_bytes(items)).data();
      return {static_cast<const T*>(copy), items.size()};
    });
    card->wait();
    return kept;
  };
  return data_->kept.links.get(*card, upload).links;
}

}  // namespace kinplace
