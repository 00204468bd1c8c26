#include "mpi/hosts.hpp"

namespace kinplace::detail {

std::vector<std::string> gather_host_names(const Communicator& comm) {
  std::vector<char> own(MPI_MAX_PROCESSOR_NAME);
  int length = 0;
  check(MPI_Get_processor_name(own.data(), &length));
  own.resize(length + 1);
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
