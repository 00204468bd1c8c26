#include "checkpoint/format.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "partition/text/messages.hpp"

namespace kinplace::detail::checkpoint {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they are");
static_assert(sizeof(Header) == 56 && sizeof(Shape) == 48);

constexpr std::uint64_t magic = 0x0a434c504e494b89;  // "\x89KINPLC\n"
constexpr std::int64_t version = 1;
constexpr Index chunk_size = 1 << 20;

Checksum header_checksum(const Header& header) {
  return XXH3_64bits(&header, offsetof(Header, checksum));
}

void require_sound(bool is_sound) {
  if (!is_sound) {
    throw Refusal("it is damaged: its directory does not fit its contents");
  }
}

std::string_view take(std::string_view& bytes, std::size_t count) {
  require_sound(count <= bytes.size());
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

/// Returns whether `shape` is valid for `entity_count` entities and takes at most `room` bytes.
bool fits(const Shape& shape, Index entity_count, Index room) {
  Index row = 0;
  Index all = 0;
  if (shape.element_size < 1 || shape.width < 1 || shape.size < 0 ||
      __builtin_mul_overflow(shape.element_size, shape.width, &row)) {
    return false;
  }
  switch (shape.kind) {
    case Kind::field:
      return !__builtin_mul_overflow(row, entity_count, &all) && shape.size == all && all <= room;
    case Kind::ragged:
      return shape.width == 1 && shape.size % row == 0 && shape.size <= room - 8 * entity_count;
    case Kind::value:
      return shape.size == row;
  }
  return false;
}

Entry decode_entry(std::string_view& bytes, const Header& header, Index start) {
  Entry entry{.start = start};
  std::memcpy(&entry.shape, take(bytes, sizeof(Shape)).data(), sizeof(Shape));
  require_sound(fits(entry.shape, header.entity_count, header.directory_start - start));
  entry.name = take(bytes, static_cast<unsigned char>(take(bytes, 1).front()));
  entry.value = take(bytes, entry.shape.kind == Kind::value ? entry.shape.size : 0);
  return entry;
}

}  // namespace

Index Entry::elements_start(Index entity_count) const {
  return start + (shape.kind == Kind::ragged ? 8 * entity_count : 0);
}

Index Entry::end(Index entity_count) const {
  return elements_start(entity_count) + (shape.kind == Kind::value ? 0 : shape.size);
}

std::string describe(std::string_view name, const Shape& shape) {
  const std::string what =
      shape.kind == Kind::field
          ? fmt::format("a field of {} x {} bytes", shape.width, shape.element_size)
      : shape.kind == Kind::ragged
          ? fmt::format("a ragged field of {}-byte elements", shape.element_size)
          : fmt::format("a value of {} bytes", shape.element_size);
  return fmt::format("{} ({})", in_quotes(name), what);
}

std::string encode_entry(const Entry& entry) {
  return std::string(reinterpret_cast<const char*>(&entry.shape), sizeof(Shape)) +
         static_cast<char>(entry.name.size()) + entry.name + entry.value;
}

Header make_header(Index entity_count, Index directory_start, std::string_view directory) {
  Header header{.magic = magic,
                .version = version,
                .entity_count = entity_count,
                .directory_start = directory_start,
                .directory_size = std::ssize(directory),
                .directory_checksum = XXH3_64bits(directory.data(), directory.size())};
  header.checksum = header_checksum(header);
  return header;
}

Header decode_header(std::string_view start, Index file_size) {
  Header header;
  std::memcpy(static_cast<void*>(&header), start.data(), std::min(start.size(), sizeof header));
  if (header.magic != magic) {
    throw Refusal(start.empty() ? "it is empty" : "it is no Kinplace checkpoint");
  }
  if (start.size() < sizeof header) {
    throw Refusal("it is cut short, within its header");
  }
  if (header.checksum != header_checksum(header)) {
    throw Refusal("it is damaged: its header does not match its checksum");
  }
  if (header.version != version) {
    throw Refusal(fmt::format("it has format version {}, and this Kinplace reads version {}",
                              header.version, version));
  }
  require_sound(header.directory_size >= 0 && header.directory_size <= largest_directory &&
                header.directory_start >= Index{sizeof header} &&
                header.directory_start <= INT64_MAX - largest_directory &&
                header.entity_count >= 0 && header.entity_count <= header.directory_start / 8);
  if (const Index size = header.directory_start + header.directory_size; size != file_size) {
    throw Refusal(fmt::format("it is {}: it has {} bytes, but was written with {}",
                              file_size < size ? "cut short" : "damaged", file_size, size));
  }
  return header;
}

std::vector<Entry> decode_directory(const Header& header, std::string_view directory) {
  if (XXH3_64bits(directory.data(), directory.size()) != header.directory_checksum) {
    throw Refusal("it is damaged: its directory does not match its checksum");
  }
  std::vector<Entry> entries;
  Index position = sizeof header;
  while (!directory.empty()) {
    entries.push_back(decode_entry(directory, header, position));
    position = entries.back().end(header.entity_count);
  }
  require_sound(position == header.directory_start && entries.size() >= builtin_count);
  for (const Builtin builtin : {ids, parents, neighbours}) {
    const Shape& shape = entries[builtin].shape;
    require_sound(shape.kind == (builtin == ids ? Kind::field : Kind::ragged) &&
                  shape.element_size == 8 && shape.width == 1);
  }
  return entries;
}

Rows Rows::chunk(Index row) const {
  Index end = row + 1;
  while (end < count && start(end + 1) - start(row) <= chunk_size) {
    ++end;
  }
  return {.first = first + row,
          .count = end - row,
          .unit = unit,
          .offsets = offsets.empty() ? offsets : offsets.subspan(row, end - row + 1)};
}

Checksum Rows::checksum(const void* bytes) const {
  Checksum sum = 0;
  for (Index row = 0; row < count; ++row) {
    sum += XXH3_64bits_withSeed(static_cast<const char*>(bytes) + start(row),
                                start(row + 1) - start(row), first + row);
  }
  return sum;
}

Checksum fingerprint(std::span<const std::int64_t> entities) {
  return XXH3_64bits(entities.data(), entities.size_bytes());
}

}  // namespace kinplace::detail::checkpoint
