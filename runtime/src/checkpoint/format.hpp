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

/// Why a file is refused, in words that follow its name.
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
  Checksum checksum = 0;  ///< Of the above.
};

enum class Kind : std::int64_t { field = 1, ragged = 2, value = 3 };

/// The part of a directory entry that has a fixed size.
struct Shape {
  Kind kind = Kind::field;
  Index element_size = 0;
  Index width = 1;
  /// Bytes of its elements.
  Index size = 0;
  Checksum checksum = 0;
  Checksum counts_checksum = 0;
};

struct Entry {
  std::string name{};
  Shape shape{};
  std::string value{};
  /// Where its section starts in the file. That of a ragged field starts with the counts.
  Index start = 0;

  [[nodiscard]] Index elements_start(Index entity_count) const;
  [[nodiscard]] Index end(Index entity_count) const;
};

/// The entries that every directory starts with, which have no names.
enum Builtin : std::size_t { ids, parents, neighbours, builtin_count };

/// As in "'heat' (a field of 3 x 8 bytes)".
[[nodiscard]] std::string describe(std::string_view name, const Shape& shape);

[[nodiscard]] std::string encode_entry(const Entry& entry);
[[nodiscard]] Header make_header(Index entity_count, Index directory_start,
                                 std::string_view directory);

// These throw Refusal, and pass only sizes that lie within the file.

/// `start` is as much of a header as the file has.
[[nodiscard]] Header decode_header(std::string_view start, Index file_size);
[[nodiscard]] std::vector<Entry> decode_directory(const Header& header, std::string_view directory);

/// Some rows that follow each other in a section.
struct Rows {
  /// Among all ranks' rows.
  Index first = 0;
  Index count = 0;
  /// The bytes of a row, or with `offsets` of an element.
  Index unit = 0;
  std::span<const Index> offsets{};

  /// Where a row starts, in bytes from the first.
  [[nodiscard]] Index start(Index row) const {
    return (offsets.empty() ? row : offsets[row] - offsets.front()) * unit;
  }
  [[nodiscard]] Index size() const { return start(count); }
  /// Those from `row` on that fit in a megabyte, and one at least.
  [[nodiscard]] Rows chunk(Index row) const;
  /// Their term of the section's checksum, which is the sum of all terms however rows are divided.
  [[nodiscard]] Checksum checksum(const void* bytes) const;
};

/// Tells whether a rank still has the same entities, in the same order.
[[nodiscard]] Checksum fingerprint(std::span<const std::int64_t> entities);

}  // namespace kinplace::detail::checkpoint
