#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// A start tag, valid while it is being handled.
struct XmlTag {
  /// The element's namespace, in a form that is only good for comparing.
  std::string_view space;
  std::string_view name;
  std::int64_t line = 0;
  /// The attributes' names and values, alternating, and ended by a null pointer.
  const char* const* attributes = nullptr;

  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view wanted) const;
};

class XmlHandler {
 public:
  virtual ~XmlHandler() = default;

  virtual void open(const XmlTag& tag) = 0;
  /// Receives character data. One run of text may arrive in several calls.
  virtual void add_text(std::string_view text) = 0;
  virtual void close() = 0;
};

/// Streams a document through `handler`, which may throw. No other file or URL that the document
/// names is opened. Throws InputError unless it is well-formed. If the file `is_converted` to UTF-8
/// already, the encoding that it declares is ignored.
void read_xml(InputFile file, bool is_converted, XmlHandler& handler);

}  // namespace kinplace::detail
