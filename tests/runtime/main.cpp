// Every rank runs every test. Tests use EXPECT and never ASSERT, which would leave the other ranks
// waiting in a collective call.
#include <gtest/gtest.h>
#include <mpi.h>

#include "world.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  GTEST_FLAG_SET(brief, kinplace::test::world_rank() != 0);
  testing::InitGoogleTest(&argc, argv);
  const int code = RUN_ALL_TESTS();
  MPI_Finalize();
  return code;
}
