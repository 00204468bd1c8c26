#include "formats/text/text_decoder.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <string_view>
#include <utility>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::detail {
namespace {

namespace utf = boost::locale::utf;

/// Windows-1252, where it differs from the first 256 characters of Unicode.
constexpr std::u16string_view from_0x80 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";

bool is_ascii(std::string_view bytes) {
  // With no early exit, this vectorises.
  unsigned char bits = 0;
  for (const char byte : bytes) {
    bits |= static_cast<unsigned char>(byte);
  }
  return bits < 0x80;
}

void append_utf8(std::string& text, utf::code_point code) {
  utf::utf_traits<char>::encode(code, std::back_inserter(text));
}

utf::code_point windows_1252_code(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 && code < 0xA0 ? from_0x80[code - 0x80] : code;
}

}  // namespace

TextDecoder::TextDecoder(InputFile file) : file_(std::move(file)), undecoded_(4096, '\0') {
  const std::size_t count = file_.read(undecoded_);
  has_ended_ = count < undecoded_.size();
  undecoded_.resize(count);
  find_encoding();
}

void TextDecoder::find_encoding() {
  // In UTF-16, the high byte of an ASCII character is zero.
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < undecoded_.size(); ++at) {
    zeros[at % 2] += undecoded_[at] == '\0' ? 1 : 0;
  }
  const auto is_high = [&](std::size_t side) {
    return zeros[side] > 4 * zeros[1 - side] && zeros[side] > undecoded_.size() / 8 + 1;
  };
  const auto take_mark = [this](std::string_view mark) {
    const bool is_there = undecoded_.starts_with(mark);
    undecoded_.erase(0, is_there ? mark.size() : 0);
    return is_there;
  };
  if (take_mark("\xEF\xBB\xBF")) {
    return;
  }
  if (take_mark("\xFF\xFE") || is_high(1)) {
    encoding_ = Encoding::utf16_little;
  } else if (take_mark("\xFE\xFF") || is_high(0)) {
    encoding_ = Encoding::utf16_big;
  }
}

std::size_t TextDecoder::read(std::span<char> buffer) {
  std::span<char> rest = buffer;
  while (!rest.empty()) {
    if (delivered_ < decoded_.size()) {
      const std::size_t count = decoded_.copy(rest.data(), rest.size(), delivered_);
      delivered_ += count;
      rest = rest.subspan(count);
      continue;
    }
    if (has_ended_ && undecoded_.empty()) {
      break;
    }
    const std::string_view bytes(rest.data(), has_ended_ ? 0 : file_.read(rest));
    has_ended_ = bytes.size() < rest.size();
    if (undecoded_.empty() && encoding_ <= Encoding::windows_1252 && is_ascii(bytes)) {
      rest = rest.subspan(bytes.size());
    } else {
      undecoded_ += bytes;
      decode();
    }
  }
  return buffer.size() - rest.size();
}

void TextDecoder::decode() {
  decoded_.clear();
  delivered_ = 0;
  if (encoding_ == Encoding::utf8) {
    decode_utf8();
  } else if (encoding_ != Encoding::windows_1252) {
    decode_utf16();
  }
  if (encoding_ == Encoding::windows_1252) {
    decoded_.clear();
    for (const char byte : undecoded_) {
      append_utf8(decoded_, windows_1252_code(byte));
    }
    undecoded_.clear();
  }
}

void TextDecoder::decode_utf8() {
  const char* const end = undecoded_.data() + undecoded_.size();
  const char* copied = undecoded_.data();
  const char* at = copied;
  while ((at = std::find_if(at, end, [](char byte) { return (byte & 0x80) != 0; })) != end) {
    const char* next = at;
    const utf::code_point code = utf::utf_traits<char>::decode(next, end);
    if (code == utf::incomplete && !has_ended_) {
      break;
    }
    if (code == utf::incomplete || code == utf::illegal) {
      // A few rows were added by another program, or the file is no UTF-8 at all.
      append_utf8(decoded_.append(copied, at), windows_1252_code(*at));
      copied = ++at;
      ++stray_bytes_;
    } else {
      at = next;
      ++sequences_;
    }
  }
  // Windows-1252 forms a valid sequence only by rare chance, as in "ß…".
  if (stray_bytes_ > sequences_) {
    encoding_ = Encoding::windows_1252;
    return;
  }
  decoded_.append(copied, at);
  undecoded_.erase(0, at - undecoded_.data());
}

void TextDecoder::decode_utf16() {
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  std::u16string units(undecoded_.size() / 2, 0);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    units[unit] =
        static_cast<char16_t>(static_cast<unsigned char>(undecoded_[2 * unit + high]) << 8 |
                              static_cast<unsigned char>(undecoded_[2 * unit + 1 - high]));
  }
  auto at = units.cbegin();
  utf::code_point code = 0;
  for (auto next = at; at != units.cend(); at = next) {
    code = utf::utf_traits<char16_t>::decode(next, units.cend());
    if (code == utf::incomplete || code == utf::illegal) {
      break;
    }
    append_utf8(decoded_, code);
  }
  undecoded_.erase(0, 2 * (at - units.cbegin()));
  if (code == utf::illegal || (has_ended_ && !undecoded_.empty())) {
    throw InputError(fmt::format(
        "{}: its UTF-16 text is damaged or cut short; save it again as UTF-8", file_.name()));
  }
}

std::string to_windows_1252(std::string_view text) {
  std::string bytes;
  for (auto at = text.begin(); at != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    const std::size_t special = from_0x80.find(static_cast<char16_t>(code));
    const auto byte = static_cast<char>(special < from_0x80.size() ? 0x80 + special : code);
    if (windows_1252_code(byte) != code) {
      return std::string(text);
    }
    bytes += byte;
  }
  return bytes;
}

}  // namespace kinplace::detail
