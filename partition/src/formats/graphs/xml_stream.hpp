#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// A start tag, valid while it is being handled.
struct XmlTag {
  /// Equal for elements of one namespace.
  std::string_view space;
  std::string_view name;
  std::int64_t line = 0;
  /// Names and values in turn, up to a null.
  const char* const* attributes = nullptr;

  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view wanted) const;
};

class XmlHandler {
 public:
  virtual ~XmlHandler() = default;

  virtual void open(const XmlTag& tag) = 0;
  /// A run of text may come in several pieces.
  virtual void add_text(std::string_view text) = 0;
  virtual void close() = 0;
};

/// Streams a document through `handler`, which may throw. No other file or address that the
/// document names is opened. Throws InputError unless it is well-formed. If the file
/// `is_converted` to UTF-8, the encoding that it declares does not count.
void read_xml(InputFile file, bool is_converted, XmlHandler& handler);

}  // namespace kinplace::detail
