// Counts what sweeps, assembly, the sparse product and a solver move over an emulated card's bus.
// Each rank's fields and patterns are larger than the 4 KiB that a call may move beyond its
// messages.
#include "bus.hpp"
#include "examples/poisson/solver.hpp"

namespace kinplace::test {
namespace {

/// Returns entities with local links, of which one in eight lies on a random rank.
Scattered mostly_in_blocks() {
  Scattered all = Scattered(1, 1100 * world_size()).link(1, 2, 400);
  for (int i = 0; i < all.count(); ++i) {
    all.owners[i] = i % 8 == 0 ? all.owners[i] : i / 1100;
    all.neighbours[i] = {i, i / 2 * 2, (i + 3) % all.count()};
  }
  return all;
}

TEST(GpuResidency, ASweepMovesOnlyItsMessages) {
  SKIP_WITHOUT_GPU();
  const Device& gpu = shared_gpu();
  Distribution cells = mostly_in_blocks().distribute();
  cells.set_device(gpu);
  const Index links = std::ssize(cells.parent_links());
  Buffer values(gpu, awkward_values(1, 2 * cells.row_count(), 40));
  const Buffer matrices(gpu, awkward_values(2, 4 * cells.entities().size(), 1));
  const Buffer scalars(gpu, awkward_values(3, links, 1));
  const auto field = column_major(values.view(), cells.row_count(), 2);
  const auto each = Factors::each(matrices.view(), std::ssize(cells.entities()), 2, 2);
  const std::vector<std::int32_t> choices(links, 1);
  Sweep sweep(cells);
  expect_resident("up", [&] {
    sweep.up(field, {.times = LinkMatrices::from_table(each, choices), .scalars = scalars.view()});
  });
  expect_resident("down", [&] { sweep.down(field, {.times = LinkMatrices::by_child(each)}); });

  // A caller's function needs the field on the host, which shows that the count can fail.
  const auto with_function = [&] { sweep.up(field, {.on_ready = [](const ReadyBatch&) {}}); };
  EXPECT_GT(bytes_beyond_messages(with_function).value_or(4097), 4096);
}

TEST(GpuResidency, ADeepSweepDoesNotLaunchForEachLevel) {
  SKIP_WITHOUT_GPU();
  Scattered chain(1, 300);
  for (int i = 0; i < chain.count(); ++i) {
    chain.owners[i] = i * world_size() / chain.count();
    chain.parents[i].assign(i > 0 ? 1 : 0, i - 1);
  }
  Distribution cells = chain.distribute();
  cells.set_device(shared_gpu());
  Buffer sizes(shared_gpu(), std::vector(cells.entities().size(), 1.0));
  (void)cells.device_links();  // The GPU's self-check must not be counted.
  (void)take_emulated_counts();
  Sweep(cells).up(sizes.view());
  EXPECT_LE(take_emulated_counts().value_or(emulator::Counts{}).launches, 2);
  EXPECT_EQ(cells.total(sizes.view(), Op::max), chain.count());
}

TEST(GpuResidency, AssemblyAndTheSparseProductMoveOnlyTheirMessages) {
  SKIP_WITHOUT_GPU();
  const Device& gpu = shared_gpu();
  Distribution cells = mostly_in_blocks().distribute();
  cells.set_device(gpu);
  const Buffer per_link(gpu, awkward_values(1, cells.neighbours().positions(), 40));
  const Buffer counts(gpu, std::vector<Index>(cells.neighbours().positions(), 1));
  Buffer x(gpu, awkward_values(2, cells.row_count(), 5));
  Buffer<double> y(gpu, cells.row_count());
  Buffer<Index> degrees(gpu, cells.row_count());
  const Assembly assembly = Assembly::to_rows(cells, cells.neighbours().rows);
  ReverseHalo halo(cells, degrees.view());
  SparseMatrix matrix(cells, per_link.view());
  expect_resident("add", [&] { assembly.add(per_link.view(), x.view()); });
  expect_resident("reduce", [&] { assembly.reduce(counts.view(), degrees.view()); });
  expect_resident("exchange", [&] { halo.exchange(); });
  expect_resident("set_coefficients", [&] { matrix.set_coefficients(per_link.view()); });
  expect_resident("multiply", [&] { matrix.multiply(x.view(), y.view()); });
}

TEST(GpuResidency, AnIterationOfPoissonMovesOnlyItsHaloAndScalars) {
  SKIP_WITHOUT_GPU();
  const Device& gpu = shared_gpu();
  poisson::Mesh mesh(poisson::MeshSource{32});
  mesh.nodes.set_device(gpu);
  const poisson::System system(mesh);
  SparseMatrix matrix(mesh.nodes, system.stiffness);
  const auto bytes_for = [&](int iterations) {
    Buffer<double> u(gpu, std::ssize(mesh.points));
    const auto solve = [&] {
      EXPECT_EQ(poisson::solve(mesh.nodes, matrix, system, u.view(), iterations), iterations);
    };
    return bytes_beyond_messages(solve).value_or(0);
  };
  bytes_for(1);
  const Index for_one = bytes_for(1);
  // Each of the two dot products brings back one accumulator. A vector has over 1,200 bytes.
  EXPECT_LE((bytes_for(3) - for_one) / 2, 128);
}

}  // namespace
}  // namespace kinplace::test
