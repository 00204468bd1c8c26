// What the manual's C++ snippets use without declaring it.
#pragma once

#include <vector>

#include <kinplace/runtime.hpp>

using namespace kinplace;

struct Grain {
  double size;
};

extern MPI_Comm comm;
extern Distribution cells;
extern Device device;
extern CUstream_st* stream;
extern std::vector<EntityId> my_ids, gone, born;
extern std::vector<Link> my_parent_links, my_neighbour_links, links_of_born;
extern std::vector<double> mass, measured_cost, heat, cell_mass, speed, host_x, host_w;
extern std::vector<Index> cell_of_particle, fastest;
extern std::vector<double> quantities, shift_elements, multipoles;
extern std::vector<std::int32_t> quadrants;
extern std::vector<EntityId> corner_ids, cell_of_grain;
extern std::vector<Link> entry_links;
extern std::vector<double> corner_mass, entries, flux;
extern std::vector<Grain> grains;
extern Ragged<Grain> dust;
extern Index cell_count, rows, cols, inner;
extern int step;
