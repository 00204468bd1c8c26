#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "rollup/npy_file.hpp"

namespace kinplace::detail {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <class Stored, bool IsSwapped>
bool convert(const std::byte* from, std::span<double> to) {
  bool is_exact = true;
  for (double& value : to) {
    std::array<std::byte, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), from, bytes.size());
    from += bytes.size();
    if constexpr (IsSwapped) {
      std::ranges::reverse(bytes);
    }
    const auto stored = std::bit_cast<Stored>(bytes);
    value = static_cast<double>(stored);
    if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == 8) {
      is_exact &= value < static_cast<double>(std::numeric_limits<Stored>::max()) &&
                  static_cast<Stored>(value) == stored;
    }
  }
  return is_exact;
}

struct ElementType {
  std::string_view code;
  Index size;
  decltype(NpyHeader::convert) native;
  decltype(NpyHeader::convert) swapped;
};

template <class Stored>
constexpr ElementType element_type(std::string_view code) {
  return {code, sizeof(Stored), convert<Stored, false>, convert<Stored, true>};
}

constexpr std::array element_types{
    element_type<double>("f8"),        element_type<float>("f4"),
    element_type<std::int64_t>("i8"),  element_type<std::int32_t>("i4"),
    element_type<std::int16_t>("i2"),  element_type<std::int8_t>("i1"),
    element_type<std::uint64_t>("u8"), element_type<std::uint32_t>("u4"),
    element_type<std::uint16_t>("u2"), element_type<std::uint8_t>("u1"),
    element_type<std::uint8_t>("b1")};

[[noreturn]] void fail_damaged(const std::string& file, std::string_view what) {
  throw InputError(
      fmt::format("{}: the .npy header is damaged: {}; save it again with numpy.save", file, what));
}

/// Returns the header, a Python dictionary, from the value of `key` onwards.
std::string_view value_of(std::string_view dictionary, std::string_view key,
                          const std::string& file) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  const std::string_view value =
      colon == std::string_view::npos ? "" : trimmed(dictionary.substr(colon + 1));
  if (value.empty()) {
    fail_damaged(file, fmt::format("it has no '{}'", key));
  }
  return value;
}

void parse_type(std::string_view value, const std::string& file, NpyHeader& header) {
  const bool is_plain = value[0] == '\'' || value[0] == '"';
  const std::string_view descr = value.substr(1, value.find(value[0], 1) - 1);
  for (const ElementType& type : element_types) {
    if (is_plain && descr.size() == 3 && descr.ends_with(type.code)) {
      const bool is_swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != native_order;
      header.element_size = type.size;
      header.is_integer = type.code[0] != 'f';
      header.convert = is_swapped ? type.swapped : type.native;
      return;
    }
  }
  throw InputError(fmt::format(
      "{}: the array holds {}, which Kinplace cannot read as numbers; save array.astype(float)",
      file, is_plain ? "elements of type " + in_quotes(descr) : "records"));
}

std::vector<Index> parse_shape(std::string_view value, const std::string& file) {
  const std::size_t close = value.find(')');
  if (value[0] != '(' || close == std::string_view::npos) {
    fail_damaged(file, "its shape is no tuple");
  }
  std::vector<Index> shape;
  for (std::string_view rest = trimmed(value.substr(1, close - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    const std::string_view digits = trimmed(rest.substr(0, comma));  // Python 2 wrote 3 as 3L
    const std::optional<Index> extent = parse_whole_number(digits.substr(0, digits.find('L')));
    if (!extent) {
      fail_damaged(file, "its shape is " + in_quotes(value.substr(0, close + 1)));
    }
    shape.push_back(*extent);
    rest = trimmed(rest.substr(std::min(comma + 1, rest.size())));
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start, const std::string& file) {
  if (!start.starts_with(npy_magic) || start.size() < 12) {
    throw InputError(fmt::format("{}: this is no .npy file; save one array with numpy.save", file));
  }
  const auto byte = [&](std::size_t at) -> std::size_t {
    return static_cast<unsigned char>(start[at]);
  };
  if (byte(6) < 1 || byte(6) > 3) {
    fail_damaged(file, fmt::format("it has version {}, and only 1 to 3 exist", byte(6)));
  }
  const bool is_short = byte(6) == 1;
  const std::size_t first = is_short ? 10 : 12;
  const std::size_t length =
      byte(8) | byte(9) << 8 | (is_short ? 0 : byte(10) << 16 | byte(11) << 24);
  if (first + length > start.size()) {
    fail_damaged(file, "it is cut short");
  }
  const std::string_view dictionary = start.substr(first, length);

  NpyHeader header;
  parse_type(value_of(dictionary, "descr", file), file, header);
  const std::string_view order = value_of(dictionary, "fortran_order", file);
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) {
    fail_damaged(file, "its fortran_order is neither True nor False");
  }
  header.shape = parse_shape(value_of(dictionary, "shape", file), file);
  header.data_offset = static_cast<Index>(first + length);
  return header;
}

std::string make_npy_header(Index rows, Index cols) {
  // The whole header is 128 bytes, as NumPy writes it. Two 19-digit extents still fit.
  constexpr char length = 118;
  const std::string dictionary = fmt::format(
      "{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {}), }}", native_order, rows, cols);
  return std::string(npy_magic) + std::string{1, 0, length, 0} +
         fmt::format("{:<{}}\n", dictionary, length - 1);
}

std::string npy_shape_text(std::span<const Index> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace kinplace::detail
