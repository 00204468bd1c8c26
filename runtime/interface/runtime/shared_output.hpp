#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "partition/parts/peers.hpp"
#include "partition/text/descriptor.hpp"
#include "partition/text/output_file.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// A file that all ranks write, and that appears whole or not at all. Each rank writes its own
/// bytes if all can open rank 0's temporary file. Otherwise, as for a pipe, a compressed file or
/// hosts that share no file system, rank 0 takes one rank's piece at a time and writes it. All
/// calls are collective, and throw as OutputFile does, on every rank.
class SharedOutput {
 public:
  /// Only rank 0's path is used.
  SharedOutput(const Communicator& comm, const std::filesystem::path& path);

  /// Appends the pieces of all ranks, in the order of the ranks. A piece may be empty.
  void write(std::string_view piece);
  void commit();

 private:
  void write_through_root(const Peers& peers, std::string_view piece);
  [[noreturn]] void fail() const;

  const Communicator& comm_;
  std::string name_;
  std::unique_ptr<OutputFile> file_;  ///< Set only on rank 0.
  Descriptor own_;                    ///< Open only if the ranks write for themselves.
  std::int64_t size_ = 0;
};

}  // namespace kinplace::detail
