#include "zoltan_peer.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

#include <zoltan.h>

#include "timing.hpp"

namespace benchmark {
namespace {

/// The nets of each entity. A net has the id of its family's parent.
struct Nets {
  const Share& share;
  std::vector<int> starts{};
  std::vector<ZOLTAN_ID_TYPE> ids{};
};

Nets nets_of(const Share& share, bool counts_parents) {
  Nets nets{share};
  auto link = share.parent_links.begin();
  for (std::size_t row = 0; row < share.ids.size(); ++row) {
    nets.starts.push_back(static_cast<int>(nets.ids.size()));
    for (; link != share.parent_links.end() && link->from == share.ids[row]; ++link) {
      nets.ids.push_back(link->to);
    }
    if (counts_parents && share.has_children[row]) {
      nets.ids.push_back(share.ids[row]);
    }
  }
  return nets;
}

int count_objects(void* data, int* error) {
  *error = ZOLTAN_OK;
  return static_cast<int>(static_cast<Nets*>(data)->share.ids.size());
}

void list_objects(void* data, int /*global_size*/, int /*local_size*/, ZOLTAN_ID_PTR ids,
                  ZOLTAN_ID_PTR rows, int /*weight_size*/, float* weights, int* error) {
  const Share& share = static_cast<Nets*>(data)->share;
  std::ranges::copy(share.ids, ids);
  std::iota(rows, rows + share.ids.size(), 0);
  std::ranges::copy(share.costs, weights);
  *error = ZOLTAN_OK;
}

void count_pins(void* data, int* lists, int* pins, int* format, int* error) {
  const Nets& nets = *static_cast<Nets*>(data);
  *lists = static_cast<int>(nets.starts.size());
  *pins = static_cast<int>(nets.ids.size());
  *format = ZOLTAN_COMPRESSED_VERTEX;
  *error = ZOLTAN_OK;
}

void list_pins(void* data, int /*global_size*/, int /*lists*/, int /*pins*/, int /*format*/,
               ZOLTAN_ID_PTR ids, int* starts, ZOLTAN_ID_PTR pins, int* error) {
  const Nets& nets = *static_cast<Nets*>(data);
  std::ranges::copy(nets.share.ids, ids);
  std::ranges::copy(nets.starts, starts);
  std::ranges::copy(nets.ids, pins);
  *error = ZOLTAN_OK;
}

void configure(Zoltan_Struct* zoltan, Nets& nets, const ZoltanTask& task) {
  Zoltan_Set_Param(zoltan, "DEBUG_LEVEL", "0");
  Zoltan_Set_Param(zoltan, "LB_METHOD", "HYPERGRAPH");
  Zoltan_Set_Param(zoltan, "HYPERGRAPH_PACKAGE", "PHG");
  Zoltan_Set_Param(zoltan, "LB_APPROACH", task.parts == 0 ? "REPARTITION" : "PARTITION");
  Zoltan_Set_Param(zoltan, "NUM_GLOBAL_PARTS",
                   std::to_string(task.parts == 0 ? rank_count() : task.parts).c_str());
  Zoltan_Set_Param(zoltan, "IMBALANCE_TOL", std::to_string(1 + task.imbalance).c_str());
  Zoltan_Set_Param(zoltan, "OBJ_WEIGHT_DIM", "1");
  Zoltan_Set_Param(zoltan, "RETURN_LISTS", "PARTS");
  Zoltan_Set_Num_Obj_Fn(zoltan, count_objects, &nets);
  Zoltan_Set_Obj_List_Fn(zoltan, list_objects, &nets);
  Zoltan_Set_HG_Size_CS_Fn(zoltan, count_pins, &nets);
  Zoltan_Set_HG_CS_Fn(zoltan, list_pins, &nets);
}

/// One of the two lists that Zoltan_LB_Partition fills.
struct Moves {
  int count = 0;
  ZOLTAN_ID_PTR ids = nullptr;
  ZOLTAN_ID_PTR rows = nullptr;
  int* ranks = nullptr;
  int* parts = nullptr;

  ~Moves() { Zoltan_LB_Free_Part(&ids, &rows, &ranks, &parts); }
};

}  // namespace

Repartition run_zoltan(const Share& share, const ZoltanTask& task) {
  float version = 0;
  Zoltan_Initialize(0, nullptr, &version);
  const auto destroy = [](Zoltan_Struct* zoltan) { Zoltan_Destroy(&zoltan); };
  const std::unique_ptr<Zoltan_Struct, decltype(destroy)> zoltan(Zoltan_Create(MPI_COMM_WORLD));
  Nets nets = nets_of(share, task.counts_parents);
  configure(zoltan.get(), nets, task);

  Moves in;
  Moves out;
  int status = ZOLTAN_OK;
  Repartition result{.ranks = std::vector<int>(share.ids.size(), my_rank())};
  result.seconds = seconds_together([&] {
    int changed = 0;
    int id_size = 0;
    int row_size = 0;
    status = Zoltan_LB_Partition(zoltan.get(), &changed, &id_size, &row_size, &in.count, &in.ids,
                                 &in.rows, &in.ranks, &in.parts, &out.count, &out.ids, &out.rows,
                                 &out.ranks, &out.parts);
  });
  if (status != ZOLTAN_OK && status != ZOLTAN_WARN) {
    throw std::runtime_error("Zoltan_LB_Partition failed with status " + std::to_string(status));
  }
  for (int i = 0; i < out.count; ++i) {
    result.ranks[out.rows[i]] = out.parts[i];
  }
  return result;
}

}  // namespace benchmark
