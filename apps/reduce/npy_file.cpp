#include "reduce/npy_file.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <xxhash.h>

#include <kinplace/partition/errors.hpp>

#include "common/mpi/hosts.hpp"
#include "partition/text/input_file.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

constexpr Index read_size = 1 << 18;  // small enough to stay in cache until it is converted
constexpr Index longest_gap = 4096;   // reading through a shorter gap is cheaper than a new call

}  // namespace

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

void NpyFile::gather(Index first, std::span<const RowPlace> rows, MatrixView<double> out) const {
  const Index row_bytes = out.cols() * header_.element_size;
  std::vector<std::byte> buffer(std::max(read_size, row_bytes));
  for (Index begin = 0, end = 0; begin < std::ssize(rows); begin = end) {
    end = begin + 1;
    while (end < std::ssize(rows) &&
           (rows[end].row - rows[end - 1].row - 1) * row_bytes <= longest_gap &&
           (rows[end].row + 1 - rows[begin].row) * row_bytes <= read_size) {
      ++end;
    }
    const auto range =
        std::span(buffer).first((rows[end - 1].row + 1 - rows[begin].row) * row_bytes);
    const Index offset = header_.data_offset + first * header_.element_size;
    if (read_at(offset + rows[begin].row * row_bytes, range) != range.size()) {
      throw InputError(fmt::format("{}: it was cut short while it was being read", name_));
    }
    for (Index i = begin; i < end; ++i) {
      if (!header_.convert(&range[(rows[i].row - rows[begin].row) * row_bytes],
                           std::span(&out(rows[i].place, 0), out.cols()))) {
        throw InputError(
            fmt::format("{}: row {} has a whole number past 2^53, which a double would round; use "
                        "a larger unit, "
                        "or save array.astype(float) to allow that",
                        name_, rows[i].row));
      }
    }
  }
}

Table NpyFile::read_rows(std::span<const std::int64_t> rows) const {
  const Index second = shape().size() > 1 ? shape()[1] : 1;
  const Index third = shape().size() > 2 ? shape()[2] : 1;
  Table table(std::ssize(rows), second * third);
  if (table.elements().empty()) {
    return table;
  }
  std::vector<RowPlace> places = row_places(rows);
  places.erase(std::ranges::lower_bound(places, shape()[0], {}, &RowPlace::row), places.end());
  if (!header_.fortran_order) {
    gather(0, places, table.view());
    return table;
  }
  // In Fortran order the first axis varies fastest, so each table column is contiguous in the file.
  for (Index run = 0; run < table.cols(); ++run) {
    const Index col = run % second * third + run / second;
    gather(run * shape()[0], places, table.view().block(0, col, table.rows(), 1));
  }
  return table;
}

std::vector<RowPlace> row_places(std::span<const std::int64_t> rows) {
  std::vector<RowPlace> places(rows.size());
  for (std::int64_t place = 0; place < std::ssize(rows); ++place) {
    places[place] = {rows[place], place};
  }
  boost::sort::spreadsort::integer_sort(
      places.begin(), places.end(),
      [](const RowPlace& each, unsigned shift) { return each.row >> shift; },
      [](const RowPlace& a, const RowPlace& b) { return a.row < b.row; });
  return places;
}

}  // namespace kinplace::app
