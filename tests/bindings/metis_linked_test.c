/* A program with 64-bit indices that links no METIS but our library, which must find the real one
 * and pass that one's calls to itself back in its own width. */
#include <metis.h>
#include <stdint.h>
#include <stdio.h>

int metis_setdefaultoptions_(int64_t*);
int metis_partgraphkway_(int64_t*, int64_t*, int64_t*, int64_t*, int64_t*, int64_t*, int64_t*,
                         int64_t*, real_t*, real_t*, int64_t*, int64_t*, int64_t*);

enum { ring = 200 };

int main(void) {
  int64_t vertices = ring, weights = 1, parts = 2, cut = 0;
  int64_t offsets[ring + 1] = {0}, neighbours[2 * ring], part[ring], options[METIS_NOPTIONS];
  for (int vertex = 0; vertex < ring; ++vertex) {
    neighbours[2 * vertex] = (vertex + 1) % ring;
    neighbours[2 * vertex + 1] = (vertex + ring - 1) % ring;
    offsets[vertex + 1] = 2 * vertex + 2;
  }
  metis_setdefaultoptions_(options);
  for (int is_for_metis = 0; is_for_metis <= 1; ++is_for_metis) {
    options[METIS_OPTION_MINCONN] = is_for_metis;
    const int status = metis_partgraphkway_(&vertices, &weights, offsets, neighbours, 0, 0, 0,
                                            &parts, 0, 0, options, &cut, part);
    if (status != METIS_OK || cut != 2) {
      fprintf(stderr, "minconn %d: status %d, cut %d\n", is_for_metis, status, (int)cut);
      return 1;
    }
  }
  return 0;
}
