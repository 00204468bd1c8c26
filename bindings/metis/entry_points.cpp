// METIS's names for the calls, in C and in the four spellings of Fortran compilers. This file is
// compiled once for each width of idx_t, so it cannot use the declarations of metis.h.
#include "calls.hpp"

using kinplace::metis::MeshGraph;
using kinplace::metis::Method;

constexpr auto width = kinplace::metis::Width::KINPLACE_METIS_WIDTH;

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses,
// bugprone-reserved-identifier)
#pragma GCC visibility push(default)
extern "C" {

int METIS_PartGraphKway(const void* nvtxs, const void* ncon, const void* xadj, const void* adjncy,
                        const void* vwgt, const void* vsize, const void* adjwgt, const void* nparts,
                        const void* tpwgts, const void* ubvec, const void* options, void* objval,
                        void* part) {
  return part_graph(Method::k_way, width,
                    {nvtxs, ncon, xadj, adjncy, vwgt, vsize, adjwgt, nparts, tpwgts, ubvec, options,
                     objval, part});
}

int METIS_PartGraphRecursive(const void* nvtxs, const void* ncon, const void* xadj,
                             const void* adjncy, const void* vwgt, const void* vsize,
                             const void* adjwgt, const void* nparts, const void* tpwgts,
                             const void* ubvec, const void* options, void* objval, void* part) {
  return part_graph(Method::recursive, width,
                    {nvtxs, ncon, xadj, adjncy, vwgt, vsize, adjwgt, nparts, tpwgts, ubvec, options,
                     objval, part});
}

int METIS_PartMeshDual(const void* ne, const void* nn, const void* eptr, const void* eind,
                       const void* vwgt, const void* vsize, const void* ncommon, const void* nparts,
                       const void* tpwgts, const void* options, void* objval, void* epart,
                       void* npart) {
  return part_mesh(
      MeshGraph::dual, width,
      {ne, nn, eptr, eind, vwgt, vsize, ncommon, nparts, tpwgts, options, objval, epart, npart});
}

int METIS_PartMeshNodal(const void* ne, const void* nn, const void* eptr, const void* eind,
                        const void* vwgt, const void* vsize, const void* nparts, const void* tpwgts,
                        const void* options, void* objval, void* epart, void* npart) {
  return part_mesh(
      MeshGraph::nodal, width,
      {ne, nn, eptr, eind, vwgt, vsize, nullptr, nparts, tpwgts, options, objval, epart, npart});
}

int METIS_SetDefaultOptions(void* options) {
  return set_default_options(width, options);
}

#define FORTRAN_NAMES(name, upper, lower) \
  [[gnu::alias(#name)]] decltype(name) upper, lower, lower##_, lower##__

FORTRAN_NAMES(METIS_PartGraphKway, METIS_PARTGRAPHKWAY, metis_partgraphkway);
FORTRAN_NAMES(METIS_PartGraphRecursive, METIS_PARTGRAPHRECURSIVE, metis_partgraphrecursive);
FORTRAN_NAMES(METIS_PartMeshDual, METIS_PARTMESHDUAL, metis_partmeshdual);
FORTRAN_NAMES(METIS_PartMeshNodal, METIS_PARTMESHNODAL, metis_partmeshnodal);
FORTRAN_NAMES(METIS_SetDefaultOptions, METIS_SETDEFAULTOPTIONS, metis_setdefaultoptions);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses,
// bugprone-reserved-identifier)
