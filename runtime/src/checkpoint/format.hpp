// The bytes of a checkpoint, as docs/formats.md describes them.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail::checkpoint {

using Checksum = std::uint64_t;

inline constexpr std::size_t longest_name = 255;
inline constexpr std::size_t largest_value = 64 << 10;
inline constexpr Index largest_directory = 16 << 20;

/// The reason why a file cannot be read, worded to follow the file's name in a message.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Header {
  std::uint64_t magic = 0;
  std::int64_t version = 0;
  Index entity_count = 0;
  Index directory_start = 0;
  Index directory_size = 0;
  Checksum directory_checksum = 0;
  Checksum checksum = 0;  ///< The checksum of the members above.
};

enum class Kind : std::int64_t { field = 1, ragged = 2, value = 3 };

/// The part of a directory entry that has a fixed size.
struct Shape {
  Kind kind = Kind::field;
  Index element_size = 0;
  Index width = 1;
  /// The total size of the entry's elements, in bytes.
  Index size = 0;
  Checksum checksum = 0;
  Checksum counts_checksum = 0;
};

struct Entry {
  std::string name{};
  Shape shape{};
  std::string value{};
  /// The file offset of the entry's section. A ragged field's section starts with its row lengths.
  Index start = 0;

  [[nodiscard]] Index elements_start(Index entity_count) const;
  [[nodiscard]] Index end(Index entity_count) const;
};

/// The entries that every directory starts with, which have no names.
enum Builtin : std::size_t { ids, parents, neighbours, builtin_count };

/// Returns text such as "'heat' (a field of 3 x 8 bytes)".
[[nodiscard]] std::string describe(std::string_view name, const Shape& shape);

[[nodiscard]] std::string encode_entry(const Entry& entry);
[[nodiscard]] Header make_header(Index entity_count, Index directory_start,
                                 std::string_view directory);

// The decoders throw Refusal, and accept only sizes that lie within the file.

/// Decodes the header from `start`, the file's first bytes, which may be fewer than a header.
[[nodiscard]] Header decode_header(std::string_view start, Index file_size);
[[nodiscard]] std::vector<Entry> decode_directory(const Header& header, std::string_view directory);

/// A range of consecutive rows in a section of the file.
struct Rows {
  /// The global index of the first row, counted over all ranks.
  Index first = 0;
  Index count = 0;
  /// The size in bytes of a row, or of an element if `offsets` makes the rows ragged.
  Index unit = 0;
  std::span<const Index> offsets{};

  /// Returns the offset in bytes of `row` from the first row of this range.
  [[nodiscard]] Index start(Index row) const {
    return (offsets.empty() ? row : offsets[row] - offsets.front()) * unit;
  }
  [[nodiscard]] Index size() const { return start(count); }
  /// Returns as many rows from `row` on as fit in a megabyte, but at least one.
  [[nodiscard]] Rows chunk(Index row) const;
  /// Returns the sum of the rows' hashes. Such sums add up to the section's checksum for any split.
  [[nodiscard]] Checksum checksum(const void* bytes) const;
};

/// Returns a hash that tells whether a rank still has the same entities, in the same order.
[[nodiscard]] Checksum fingerprint(std::span<const std::int64_t> entities);

}  // namespace kinplace::detail::checkpoint
