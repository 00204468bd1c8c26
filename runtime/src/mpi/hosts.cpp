#include "mpi/hosts.hpp"

#include <algorithm>

namespace kinplace::detail {

std::array<char, MPI_MAX_PROCESSOR_NAME> own_host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length));
  return name;
}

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

}  // namespace kinplace::detail
