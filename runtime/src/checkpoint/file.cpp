#include "checkpoint/file.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail::checkpoint {
namespace {

constexpr Index largest_transfer = 1 << 30;  // an MPI count is an int

}  // namespace

File::File(const std::filesystem::path& path, std::string name, Use use)
    : name_(std::move(name)),
      use_(use),
      descriptor_(
          ::open(path.c_str(), (use == Use::read ? O_RDONLY : O_WRONLY) | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!descriptor_.is_open() || ::fstat(descriptor_.get(), &status) != 0) {
    const bool others_see_it = use == Use::write && errno == ENOENT;
    fail(others_see_it ? "not every rank sees its folder; use a shared file system"
                       : last_system_error());
  }
  if (!S_ISREG(status.st_mode)) {
    fail("it is no regular file");
  }
  // Open MPI 4.1 aborts on a path of 250 bytes, and ROMIO takes a colon for a driver's name.
  const std::string alias = fmt::format("/proc/self/fd/{}", descriptor_.get());
  require(MPI_File_open(
      MPI_COMM_SELF, ::access(alias.c_str(), F_OK) == 0 ? alias.c_str() : path.c_str(),
      use == Use::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY, MPI_INFO_NULL, &file_));
  MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
}

File::~File() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0 && file_ != MPI_FILE_NULL) {
    MPI_File_close(&file_);
  }
}

Index File::size() const {
  MPI_Offset size = 0;
  require(MPI_File_get_size(file_, &size));
  return size;
}

void File::read(Index position, void* bytes, Index count) const {
  for (Index done = 0; done < count;) {
    MPI_Status status;
    int moved = 0;
    require(MPI_File_read_at(file_, position + done, static_cast<char*>(bytes) + done,
                             std::min(count - done, largest_transfer), MPI_BYTE, &status));
    require(MPI_Get_count(&status, MPI_BYTE, &moved));
    if (moved <= 0) {
      fail("it ends early; every rank must see the same file");
    }
    done += moved;
  }
}

void File::write(Index position, const void* bytes, Index count) const {
  // On a full disk Open MPI prints the cause but does not return it, so reserve the space first.
  if (count > 0 && ::fallocate(descriptor_.get(), 0, position, count) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    fail(last_system_error());
  }
  for (Index done = 0; done < count;) {
    MPI_Status status;
    int moved = 0;
    require(MPI_File_write_at(file_, position + done, static_cast<const char*>(bytes) + done,
                              std::min(count - done, largest_transfer), MPI_BYTE, &status));
    require(MPI_Get_count(&status, MPI_BYTE, &moved));
    if (moved <= 0) {
      fail("the file system took no more; is the disk full?");
    }
    done += moved;
  }
}

void File::sync_and_close() {
  require(MPI_File_sync(file_));
  require(MPI_File_close(&file_));
  if (!descriptor_.close()) {
    fail(last_system_error());
  }
}

void File::require(int status) const {
  if (status != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    fail({text.data(), static_cast<std::size_t>(length)});
  }
}

void File::fail(std::string_view cause) const {
  if (use_ == Use::read) {
    throw InputError(fmt::format("cannot restart from {}: {}", name_, cause));
  }
  throw OutputError(fmt::format("writing {} failed: {}", name_, cause));
}

}  // namespace kinplace::detail::checkpoint
