// Unicode can spell one text in several ways: "é" is one character, or "e" and an accent. Ids and
// labels match in any of these forms.
#pragma once

#include <string>
#include <string_view>

namespace kinplace::detail {

[[nodiscard]] bool is_ascii(std::string_view bytes);
[[nodiscard]] bool is_utf8(std::string_view bytes);

/// Returns `text` in Unicode's composed form (NFC). Invalid UTF-8 is returned unchanged.
[[nodiscard]] std::string composed(std::string_view text);

/// Tells whether composed() would leave `text` unchanged. It is usually much faster than that.
[[nodiscard]] bool is_composed(std::string_view text);

/// Returns `text` without differences of letter case and width, and without invisible characters.
[[nodiscard]] std::string case_folded(std::string_view text);

}  // namespace kinplace::detail
