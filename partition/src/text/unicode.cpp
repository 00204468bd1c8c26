#include "text/unicode.hpp"

#include <cstdint>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

namespace kinplace::detail {
namespace {

const std::uint8_t* as_unsigned(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

std::string mapped(std::string_view text, unsigned options) {
  std::uint8_t* result = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(as_unsigned(text), std::ssize(text), &result,
                                             static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

/// Tells whether `test` holds for some code point of `text`. An invalid byte is passed as -1.
template <class Test>
bool any_character(std::string_view text, Test test) {
  while (!text.empty()) {
    std::int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(as_unsigned(text), std::ssize(text), &code);
    if (test(code)) {
      return true;
    }
    text.remove_prefix(size < 0 ? 1 : size);
  }
  return false;
}

/// Tells whether NFC may change `code`: an accent, a Hangul jamo, or a decomposable character.
bool may_change(std::int32_t code) {
  constexpr std::int32_t first_accent = 0x300;
  if (code < first_accent) {
    return false;
  }
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  return property.category == UTF8PROC_CATEGORY_MN || property.category == UTF8PROC_CATEGORY_MC ||
         (code >= 0x1100 && code < 0x1200) ||
         (property.decomp_type == 0 && property.decomp_seqindex != UINT16_MAX);
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  // With no early exit, this loop vectorises.
  unsigned char bits = 0;
  for (const char byte : bytes) {
    bits |= static_cast<unsigned char>(byte);
  }
  return bits < 0x80;
}

bool is_utf8(std::string_view bytes) {
  return is_ascii(bytes) || !any_character(bytes, [](std::int32_t code) { return code < 0; });
}

std::string composed(std::string_view text) {
  return is_ascii(text) || !any_character(text, may_change)
             ? std::string(text)
             : mapped(text, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
}

bool is_composed(std::string_view text) {
  return is_ascii(text) || !any_character(text, may_change) || composed(text) == text;
}

std::string case_folded(std::string_view text) {
  return mapped(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

}  // namespace kinplace::detail
