#include "common/mpi/host_names.hpp"

#include <algorithm>

namespace kinplace::app {

std::vector<std::string> gather_host_names(const Communicator& comm) {
  const auto name = own_host_name();
  const std::vector<char> own(name.begin(), std::ranges::find(name, '\0') + 1);
  DeferredError error;
  const std::vector<char> all = comm.gather(own, error);
  std::vector<std::string> names;
  error.attempt([&] {
    for (std::size_t at = 0; at < all.size(); at += names.back().size() + 1) {
      names.emplace_back(&all[at]);
    }
  });
  error.raise_everywhere(comm.get());
  return names;
}

}  // namespace kinplace::app
