#pragma once

#include <filesystem>
#include <string>

#include <mpi.h>

#include <kinplace/kernels/matrix_view.hpp>

#include "partition/text/descriptor.hpp"

namespace kinplace::detail::checkpoint {

/// One rank's access to a file through MPI-IO. Each rank opens it for itself, so that no call
/// waits for a rank that has failed. Its ranges are long and contiguous, so collective transfers
/// would have nothing to merge.
class File {
 public:
  enum class Use { read, write };

  /// Opens an existing file. Errors call it `name`, and are InputError, or OutputError in writing.
  File(const std::filesystem::path& path, std::string name, Use use);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] Index size() const;
  void read(Index position, void* bytes, Index count) const;
  void write(Index position, const void* bytes, Index count) const;
  void sync_and_close();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void require(int status) const;

  std::string name_;
  Use use_;
  Descriptor descriptor_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace kinplace::detail::checkpoint
