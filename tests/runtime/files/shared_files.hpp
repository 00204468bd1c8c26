#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <gtest/gtest.h>

#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "partition/formats/scratch_folder.hpp"
#include "partition/text/output_file.hpp"
#include "runtime/files/random_files.hpp"
#include "runtime/rank_peers.hpp"
#include "runtime/world.hpp"

namespace kinplace::test {

/// Gives all ranks one folder, and has them all read even the smallest file.
class SharedFiles : public testing::Test {
 protected:
  SharedFiles() {
    split_from("0");
    const std::string own_path = own_folder / "";
    folder = among_peers(
        comm, [&](const detail::Peers& peers) { return *peers.first(std::optional(own_path)); });
  }
  ~SharedFiles() override {
    comm.together([] {});
  }

  static void split_from(const char* bytes) {
    ::setenv("KINPLACE_SPLIT_BYTES", bytes, 1);  // NOLINT(concurrency-mt-unsafe): one thread
  }

  /// Collective. A name that ends in .gz is compressed, and so is read through rank 0.
  std::filesystem::path write(const std::string& name, std::string_view text) const {
    comm.together([] {});
    comm.together([&] {
      if (comm.is_root()) {
        detail::OutputFile file(folder / name);
        file.write(text);
        file.commit();
      }
    });
    return folder / name;
  }

  /// Calls check(dice) for some seeds: fewer on more ranks, and others with --gtest_random_seed.
  template <class Check>
  void for_seeds(int count, const Check& check) const {
    const int first = 1000 * (GTEST_FLAG_GET(random_seed) * 10 + comm.size());
    for (int seed = first; seed < first + count / (3 + comm.size() * comm.size() / 3); ++seed) {
      SCOPED_TRACE(seed);
      Dice dice(seed);
      check(dice);
    }
  }

  const detail::Communicator comm = detail::Communicator::duplicate(MPI_COMM_WORLD);
  ScratchFolder own_folder;
  std::filesystem::path folder;
};

}  // namespace kinplace::test
