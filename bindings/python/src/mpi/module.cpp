#include <array>

#include "fields.hpp"

// kinplace._core is imported first, and translates this module's exceptions too.
NB_MODULE(_mpi, module) {
  using namespace kinplace::python;
  module.def("mpi_library", [] {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    return std::string(text.data());
  });
  bind_distribution(module);
  bind_moves(module);
  bind_patterns(module);
}
