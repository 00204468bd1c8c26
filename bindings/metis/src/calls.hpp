// METIS's partitioning calls, for either width of its idx_t. Each returns one of METIS's status
// codes, and writes its results only if that is METIS_OK.
#pragma once

namespace kinplace::metis {

enum class Width { bits32, bits64 };
enum class Method { k_way, recursive };
enum class MeshGraph { dual, nodal };

/// The arguments of METIS_PartGraphKway, with the names that METIS's manual gives them.
struct GraphCall {
  const void *nvtxs, *ncon, *xadj, *adjncy, *vwgt, *vsize, *adjwgt;
  const void *nparts, *tpwgts, *ubvec, *options;
  void *objval, *part;
};

/// The arguments of METIS_PartMeshDual.
struct MeshCall {
  const void *ne, *nn, *eptr, *eind, *vwgt, *vsize, *ncommon;
  const void *nparts, *tpwgts, *options;
  void *objval, *epart, *npart;
};

[[nodiscard]] int part_graph(Method method, Width width, const GraphCall& call) noexcept;
[[nodiscard]] int part_mesh(MeshGraph kind, Width width, const MeshCall& call) noexcept;
[[nodiscard]] int set_default_options(Width width, void* options) noexcept;

}  // namespace kinplace::metis
