/* What the manual's C snippets use without declaring it. */
#include <stdio.h>
#include <stdlib.h>

#include <kinplace/kinplace_mpi.h>

extern int64_t n, link_count, *ids;
extern kinplace_link* links;
extern kinplace_distribution* cells;
extern kinplace_halo* halo;
extern double energy, *quantities, *costs;
