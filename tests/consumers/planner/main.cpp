// Plans and sums with no MPI, and prints what asking for a GPU gives.
#include <iostream>
#include <vector>

#include <kinplace/kernels.hpp>
#include <kinplace/partition.hpp>

int main() {
  const auto hierarchy = kinplace::read_hierarchy("families.csv");
  const auto node_of = kinplace::make_plan(hierarchy, kinplace::Machine::uniform(2)).node_of;
  const bool is_planned = node_of[2] == node_of[4] && node_of[2] != node_of[3];

  const std::vector<double> values{1e100, 1, -1e100};
  const double sum = kinplace::reduce(kinplace::Device::cpu(), values, kinplace::Op::sum);
  try {
    std::cout << kinplace::Device::cuda().description() << '\n';
  } catch (const kinplace::DeviceError& error) {
    std::cout << error.what() << '\n';
  }
  return is_planned && sum == 1 ? 0 : 1;
}
