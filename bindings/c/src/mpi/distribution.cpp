#include <algorithm>
#include <stdexcept>

#include <kinplace/runtime/halo.hpp>

#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

namespace kinplace::c_api {

static_assert(sizeof(kinplace_link) == sizeof(Link) && offsetof(Link, to) == sizeof(EntityId));

Shared::Shared(MPI_Comm comm, Distribution made) : distribution(std::move(made)) {
  if (MPI_Comm_dup(comm, &comm_) != MPI_SUCCESS) {
    throw std::runtime_error("MPI failed to duplicate the communicator");
  }
}

Shared::~Shared() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Comm_free(&comm_);
  }
}

Entities::Entities(const kinplace_entities* entities) {
  const auto given = completed(entities, KINPLACE_ENTITIES_INIT, "entities");
  ids = checked(given.ids, given.id_count, "ids");
  parent_links = checked(reinterpret_cast<const Link*>(given.parent_links), given.parent_link_count,
                         "parent_links");
  neighbour_links = checked(reinterpret_cast<const Link*>(given.neighbour_links),
                            given.neighbour_link_count, "neighbour_links");
}

}  // namespace kinplace::c_api

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_halo {
  std::shared_ptr<Shared> shared;
  Halo value;
};

kinplace_status kinplace_distribution_create(MPI_Comm comm, const kinplace_entities* entities,
                                             kinplace_distribution** distribution) {
  return guarded(distribution, [&] {
    Entities own;
    collectively(comm, [&] {
      require_pointer(distribution, "distribution");
      own = Entities(entities);
    });
    return std::make_unique<kinplace_distribution>(std::make_shared<Shared>(
        comm, Distribution(comm, own.ids, own.parent_links, own.neighbour_links)));
  });
}

kinplace_status kinplace_distribute(MPI_Comm comm, const kinplace_hierarchy* hierarchy,
                                    int32_t count, const int32_t* plan,
                                    kinplace_distribution** distribution) {
  return guarded(distribution, [&] {
    const Hierarchy* entities = nullptr;
    Plan nodes;
    collectively(comm, [&] {
      require_pointer(distribution, "distribution");
      int rank = 0;
      MPI_Comm_rank(comm, &rank);
      if (rank == 0) {
        entities = &checked(hierarchy, "hierarchy").value;
        require_count(count, entities->entity_count(), "plan");
        const auto given = checked(plan, count, "plan");
        nodes.node_of.assign(given.begin(), given.end());
      }
    });
    return std::make_unique<kinplace_distribution>(
        std::make_shared<Shared>(comm, Distribution(comm, entities, &nodes)));
  });
}

void kinplace_distribution_free(kinplace_distribution* distribution) {
  delete distribution;
}

kinplace_status kinplace_set_device(kinplace_distribution* distribution, int device, int threads) {
  return guarded([&] {
    Shared& self = *checked(distribution, "distribution").shared;
    const DeviceKind kind = self.agreed([&] {
      require_range(device, KINPLACE_CPU, KINPLACE_CUDA, "device");
      require_range(threads, 0, INT32_MAX, "threads");
      return device == KINPLACE_CUDA ? DeviceKind::cuda : DeviceKind::cpu;
    });
    self.distribution.set_device(rank_device(self.comm(), kind, threads));
  });
}

kinplace_status kinplace_set_stream(kinplace_distribution* distribution, void* stream) {
  return guarded([&] {
    const Distribution& self = checked(distribution, "distribution").shared->distribution;
    self.device().set_stream(static_cast<CUstream_st*>(stream));
  });
}

kinplace_status kinplace_get_device_links(const kinplace_distribution* distribution,
                                          kinplace_device_links* links) {
  return guarded([&] {
    const DeviceLinks own =
        checked(distribution, "distribution").shared->distribution.device_links();
    fill(links,
         {.size = sizeof(kinplace_device_links),
          .entities = own.entities.data(),
          .ghosts = own.ghosts.data(),
          .neighbour_offsets = own.neighbours.offsets.data(),
          .neighbour_rows = own.neighbours.rows.data(),
          .parents = own.parents.data(),
          .parent_rows = own.parent_rows.data(),
          .families = own.families.data(),
          .child_offsets = own.children.offsets.data(),
          .child_rows = own.children.rows.data()},
         "links");
  });
}

kinplace_status kinplace_get_share(const kinplace_distribution* distribution,
                                   kinplace_share* share) {
  return guarded([&] {
    const Distribution& self = checked(distribution, "distribution").shared->distribution;
    fill(share,
         {.size = sizeof(kinplace_share),
          .entity_count = std::ssize(self.entities()),
          .entities = self.entities().data(),
          .ghost_count = std::ssize(self.ghosts()),
          .ghosts = self.ghosts().data(),
          .neighbour_offsets = self.neighbours().offsets.data(),
          .neighbour_rows = self.neighbours().rows.data(),
          .parent_count = std::ssize(self.parents()),
          .parents = self.parents().data(),
          .parent_rows = self.parent_rows().data(),
          .family_count = std::ssize(self.families()),
          .families = self.families().data()},
         "share");
  });
}

kinplace_status kinplace_get_parent_links(const kinplace_distribution* distribution, int64_t room,
                                          kinplace_link* links, int64_t* count) {
  return guarded([&] {
    const auto all = checked(distribution, "distribution").shared->distribution.parent_links();
    const auto out = checked(links, room, "links");
    for (std::size_t i = 0; i < std::min(all.size(), out.size()); ++i) {
      out[i] = {all[i].from, all[i].to};
    }
    give(count, std::ssize(all));
  });
}

kinplace_status kinplace_halo_create(const kinplace_distribution* distribution, kinplace_field out,
                                     kinplace_halo** halo) {
  return guarded(halo, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    const AnyField field = shared->agreed([&] {
      require_pointer(halo, "halo");
      return any_output(out);
    });
    return std::make_unique<kinplace_halo>(shared, Halo(shared->distribution, field));
  });
}

kinplace_status kinplace_halo_exchange(kinplace_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.exchange(); });
}

kinplace_status kinplace_halo_begin(kinplace_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.begin(); });
}

kinplace_status kinplace_halo_wait(kinplace_halo* halo) {
  return guarded([&] { checked(halo, "halo").value.wait(); });
}

void kinplace_halo_free(kinplace_halo* halo) {
  delete halo;
}
