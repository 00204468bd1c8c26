#include "rollup/npy_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/input_file.hpp"
#include "partition/text/messages.hpp"
#include "rollup/block_rows.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

bool is_npy(const std::filesystem::path& path) {
  if (const std::string extension = format_extension(path);
      extension == ".npy" || extension == ".npz") {
    return true;
  }
  std::error_code ignored;
  std::string start(npy_magic.size(), '\0');
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == npy_magic;
}

NpyFile::NpyFile(const std::filesystem::path& path)
    : name_(printable(path.string())),
      descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!descriptor_.is_open() || fstat(descriptor_.get(), &status) != 0) {
    const std::string cause = last_system_error();
    throw InputError(
        fmt::format("{}: cannot open it on host {}: {}; every rank must see a .npy input", name_,
                    in_quotes(own_host_name().data()), cause));
  }
  if (!S_ISREG(status.st_mode) || is_named_compressed(path)) {
    throw InputError(fmt::format(
        "{}: ranks read their own ranges of a .npy input, so it must be a plain, uncompressed file",
        name_));
  }
  size_ = status.st_size;
  std::string start(npy_header_limit, '\0');
  start.resize(read_at(0, std::as_writable_bytes(std::span(start))));
  header_ = parse_npy_header(start, name_);

  // The nonzero extents must not overflow even in an empty array, since they shape the tables.
  Index bytes = header_.element_size;
  bool overflows = false;
  for (const Index extent : shape()) {
    overflows |= __builtin_mul_overflow(bytes, std::max(extent, Index{1}), &bytes);
  }
  const bool is_empty = std::ranges::count(shape(), 0) > 0;
  if (overflows || (!is_empty && bytes > size_ - header_.data_offset)) {
    throw InputError(fmt::format("{}: its {} bytes are too few for shape {}; it is cut short",
                                 name_, size_, npy_shape_text(shape())));
  }
}

NpyFile NpyFile::open_everywhere(const Communicator& comm, const std::filesystem::path& path) {
  NpyFile file = comm.together([&] { return NpyFile(path); });
  const std::uint64_t own = comm.together([&] { return file.fingerprint(); });
  const std::uint64_t first = comm.broadcast(own);
  comm.together([&] {
    if (own != first) {
      throw InputError(fmt::format(
          "{}: host {} has another file of this name than rank 0; copy it again, or use a shared "
          "file system",
          file.name_, in_quotes(own_host_name().data())));
    }
  });
  return file;
}

/// Hashes the size and eight evenly spaced pages, so that the cost does not grow with the file.
std::uint64_t NpyFile::fingerprint() const {
  constexpr Index gaps = 7;
  std::array<std::byte, 4096> page{};
  const Index last = std::max(size_ - std::ssize(page), Index{0});
  std::uint64_t hash = size_;
  for (Index sample = 0; sample <= gaps; ++sample) {
    const Index offset = sample == gaps ? last : last / gaps * sample;
    hash = XXH3_64bits_withSeed(page.data(), read_at(offset, page), hash);
  }
  return hash;
}

std::size_t NpyFile::read_at(Index offset, std::span<std::byte> into) const {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const ssize_t got = pread(descriptor_.get(), into.data() + filled, into.size() - filled,
                              offset + static_cast<Index>(filled));
    if (got == 0) {
      break;
    }
    if (got < 0 && errno != EINTR) {
      throw InputError(fmt::format("{}: cannot read it: {}", name_, last_system_error()));
    }
    filled += std::max(got, ssize_t{0});
  }
  return filled;
}

Index NpyFile::row_size() const {
  return (shape().size() > 1 ? shape()[1] : 1) * (shape().size() > 2 ? shape()[2] : 1);
}

void NpyFile::read_elements(Index first, std::span<std::byte> into) const {
  if (read_at(header_.data_offset + first * header_.element_size, into) != into.size()) {
    throw InputError(fmt::format("{}: it was cut short while it was being read", name_));
  }
}

void NpyFile::read_rows(Index first, std::span<std::byte> into) const {
  const Index cols = row_size();
  if (!header_.fortran_order || cols == 1) {
    read_elements(first * cols, into);
    return;
  }
  // In Fortran order the first axis varies fastest, so each column is contiguous in the file.
  const Index size = header_.element_size;
  const Index second = shape()[1];
  std::vector<std::byte> column(into.size() / cols);
  for (Index run = 0; run < cols; ++run) {
    read_elements(run * shape()[0] + first, column);
    const Index col = run % second * (cols / second) + run / second;
    for (Index at = 0; at < std::ssize(column); at += size) {
      std::memcpy(&into[at * cols + col * size], &column[at], size);
    }
  }
}

void NpyFile::convert_row(const Index& row, const std::byte* stored, std::span<double> to) const {
  if (!header_.convert(stored, to)) {
    throw InputError(
        fmt::format("{}: row {} has a whole number past 2^53, which a double would round; use a "
                    "larger unit, or save array.astype(float) to allow that",
                    name_, row));
  }
}

Table NpyFile::read_all() const {
  Table table(shape()[0], row_size());
  std::vector<std::byte> stored(table.elements().size() * header_.element_size);
  if (!stored.empty()) {
    read_rows(0, stored);
    for (Index row = 0; row < table.rows(); ++row) {
      convert_row(row, &stored[row * table.cols() * header_.element_size], table.row(row));
    }
  }
  return table;
}

Table NpyFile::fetch(const Communicator& comm, std::span<const std::int64_t> wanted) const {
  Table table = comm.together([&] { return Table(std::ssize(wanted), row_size()); });
  BlockRows blocks{even_firsts(shape()[0], comm.size()), row_size() * header_.element_size,
                   [this](Index first, std::span<std::byte> into) { read_rows(first, into); }};
  blocks.piece_bytes *= header_.fortran_order ? 16 : 1;  // it takes a read for each column
  fetch_rows(comm, blocks, wanted,
             [&](Index at, const std::byte* row) { convert_row(wanted[at], row, table.row(at)); });
  return table;
}

}  // namespace kinplace::detail
