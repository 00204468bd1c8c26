#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "formats/fields.hpp"
#include "formats/text/whole_text.hpp"
#include "model/messages.hpp"
#include "model/name_hash.hpp"

namespace kinplace::detail {

/// Watches the values of `together` or `apart` for groups that were hardly meant.
class LabelDoubts {
 public:
  /// `kind` and every value must outlive this.
  explicit LabelDoubts(std::string_view kind) : kind_(kind) {}

  /// A warning, for the first doubtful value alone.
  [[nodiscard]] std::optional<std::string> check(std::string_view value) {
    std::optional<std::string> doubt = has_doubted_ ? std::nullopt : find_doubt(value);
    has_doubted_ = has_doubted_ || doubt;
    return doubt;
  }

 private:
  std::optional<std::string> find_doubt(std::string_view value) {
    if (is_among(lower_case(value), "false no falsch faux")) {
      return fmt::format(
          "{} under '{}' names a group like any other label; for no group, leave it empty",
          in_quotes(value), kind_);
    }
    for (const std::string_view word : split_words(value)) {
      const std::string folded = lower_case(word.substr(0, word.find_last_not_of('.') + 1));
      if (const auto first = first_spelling_.try_emplace(folded, word).first->second;
          first != word) {
        return fmt::format("{} and {} under '{}' are two groups; if they are one, spell them alike",
                           in_quotes(first), in_quotes(word), kind_);
      }
      const std::string_view other =
          word == value ? value : first_value_with_.try_emplace(word, value).first->second;
      if (other != value) {
        return fmt::format(
            "{} and {} under '{}' share the group {}, since spaces separate labels; if each is one "
            "label, write it with no space",
            in_quotes(other), in_quotes(value), kind_, in_quotes(word));
      }
    }
    return std::nullopt;
  }

  std::string_view kind_;
  /// By the label in lower case, with no full stop at its end.
  NameMap<std::string_view> first_spelling_;
  /// Of the values with several words.
  NameMap<std::string_view, std::string_view> first_value_with_;
  bool has_doubted_ = false;
};

}  // namespace kinplace::detail
