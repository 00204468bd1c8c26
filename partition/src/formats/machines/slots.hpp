#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "partition/text/name_hash.hpp"

namespace kinplace::detail {

/// Collects the slots (MPI ranks) that a list of hosts offers. Each slot becomes a node, named as
/// its host if it is the only one there, and otherwise HOST/0, HOST/1 and so on.
class Slots {
 public:
  enum class Order {
    by_host,    ///< A host's slots follow each other, wherever they were added.
    as_listed,  ///< Slots stay in the order in which they were added.
  };

  /// Adds a host's slots. Throws an InputError that starts with `location` if there are too many.
  void add(const std::string& host, std::int64_t count, std::string_view location);

  /// Returns the first host whose slots are not adjacent, or null if both orders are the same.
  [[nodiscard]] const std::string* scattered_host() const;

  [[nodiscard]] std::vector<Node> nodes(Order order) const;

 private:
  struct Host {
    std::string name;
    std::int64_t slots = 0;
  };

  std::vector<Host> hosts_;
  NameMap<std::size_t> host_named_;
  std::vector<std::size_t> host_of_slot_;
};

}  // namespace kinplace::detail
