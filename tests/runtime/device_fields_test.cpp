// Compares results for fields on a GPU with those for the same fields on the host.
#include <gmock/gmock.h>

#include "kernels/support/gpus.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

/// Runs every operation on fields in `device`'s memory, and returns all results.
std::vector<double> results_on(const Device& device) {
  const Scattered all = Scattered(1, 60).link(1, 1, 20, 2);
  Distribution cells = all.distribute();
  cells.set_device(device);
  std::vector<double> values = all.pick(awkward_values(1, 60, 50), cells.entities());
  values.resize(cells.row_count());
  Buffer field(device, values);
  Buffer floats(device, std::vector<float>(values.begin(), values.end()));
  Buffer<double> of_parents(device, std::ssize(cells.parents()));
  std::vector<double> results{
      cells.total(field.view(), Op::sum), cells.total(field.view(), Op::min),
      cells.dot(field.view(), field.view()), cells.argmax(field.view()).value};
  const auto note = [&](const auto& buffer) {
    std::ranges::copy(buffer.to_vector(), std::back_inserter(results));
  };
  Halo(cells, field.view()).exchange();
  Halo(cells, floats.view()).exchange();
  note(field);
  note(floats);
  Buffer<float> float_sums(device, std::ssize(cells.parents()));
  cells.reduce_to_parents(floats.view(), float_sums.view(), Op::sum);
  note(float_sums);
  results.push_back(cells.total(floats.view(), Op::sum));
  const Buffer matrix(device, std::vector{0.3});
  const Buffer scalars(device, awkward_values(2, cells.parent_links().size(), 2));
  Sweep(cells).up(field.view(), {.times = LinkMatrices::shared(row_major(matrix.view(), 1, 1)),
                                 .scalars = scalars.view()});
  note(field);
  cells.reduce_to_parents(field.view(), of_parents.view(), Op::mean);
  note(of_parents);
  cells.reduce_subtrees(field.view(), of_parents.view(), Op::sum);
  cells.broadcast_to_children(of_parents.view(), field.view());
  const Buffer costs(device, std::vector(cells.entities().size(), 1.0 + world_rank()));
  const Migration move = cells.rebalance(costs.view());
  Buffer<double> moved(device, cells.row_count());
  move.migrate(field.view(), moved.view());
  note(moved);
  return results;
}

TEST(DeviceFields, GiveTheHostsBitsAndNeedTheirDevice) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  EXPECT_EQ(bits_of(results_on(gpu)), bits_of(results_on(Device::cpu(1))));

  Distribution cells = Scattered(1, 60).distribute();
  Buffer<double> field(gpu, cells.row_count());
  EXPECT_THAT([&] { Halo(cells, field.view()); },
              testing::ThrowsMessage<ShapeError>(testing::HasSubstr("call set_device")));
}

}  // namespace
}  // namespace kinplace::test
