#include "formats/machines/slots.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "formats/machines/host_list.hpp"

namespace kinplace::detail {

void Slots::add(const std::string& host, std::int64_t count, std::string_view location) {
  require_listable(std::ssize(host_of_slot_) + count, location);
  if (count == 0) {
    return;
  }
  const auto [entry, is_new] = host_named_.emplace(host, hosts_.size());
  if (is_new) {
    hosts_.push_back({.name = host});
  }
  hosts_[entry->second].slots += count;
  host_of_slot_.insert(host_of_slot_.end(), count, entry->second);
}

const std::string* Slots::scattered_host() const {
  const auto slot = std::ranges::is_sorted_until(host_of_slot_);
  return slot == host_of_slot_.end() ? nullptr : &hosts_[*slot].name;
}

std::vector<Node> Slots::nodes(Order order) const {
  std::vector<std::size_t> host_of_node = host_of_slot_;
  if (order == Order::by_host) {
    std::ranges::sort(host_of_node);
  }
  std::vector<Node> nodes;
  nodes.reserve(host_of_node.size());
  std::vector<std::int64_t> next_slot(hosts_.size());
  for (const std::size_t at : host_of_node) {
    const auto& [host, slots] = hosts_[at];
    nodes.push_back(
        {.name = slots == 1 ? host : fmt::format("{}/{}", host, next_slot[at]++), .host = host});
  }
  return nodes;
}

}  // namespace kinplace::detail
