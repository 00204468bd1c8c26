#include "partition/text/name_hash.hpp"

#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kinplace::detail {

std::uint64_t NameHash::operator()(std::string_view name) const {
  return XXH3_64bits_withSeed(name.data(), name.size(), seed);
}

std::uint64_t NameHash::process_seed() {
  static const std::uint64_t drawn = [] {
    std::random_device random;
    return std::uniform_int_distribution<std::uint64_t>()(random);
  }();
  return drawn;
}

}  // namespace kinplace::detail
