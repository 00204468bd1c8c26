#include "formats/graphs/xml_stream.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <utility>

#include <expat.h>
#include <fmt/format.h>

#include "formats/text_window.hpp"
#include "formats/warnings.hpp"
#include "formats/whole_text.hpp"

namespace kinplace::detail {
namespace {

constexpr char space_separator = '\n';

struct Stream {
  XmlHandler& handler;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser;
  std::exception_ptr error{};

  [[nodiscard]] std::int64_t line() const {
    return static_cast<std::int64_t>(XML_GetCurrentLineNumber(parser.get()));
  }
};

/// No exception may pass through Expat, which is C.
template <class Work>
void guarded(void* user_data, Work work) {
  Stream& stream = *static_cast<Stream*>(user_data);
  try {
    if (!stream.error) {
      work(stream);
    }
  } catch (...) {
    stream.error = std::current_exception();
    XML_StopParser(stream.parser.get(), XML_FALSE);
  }
}

void on_open(void* user_data, const char* full_name, const char** attributes) {
  guarded(user_data, [&](Stream& stream) {
    const std::string_view full = full_name;
    const std::size_t name_start = full.rfind(space_separator) + 1;
    stream.handler.open({.space = full.substr(0, name_start),
                         .name = full.substr(name_start),
                         .line = stream.line(),
                         .attributes = attributes});
  });
}

void on_close(void* user_data, const char* /*name*/) {
  guarded(user_data, [](Stream& stream) { stream.handler.close(); });
}

void on_text(void* user_data, const char* text, int size) {
  guarded(user_data, [&](Stream& stream) { stream.handler.add_text({text, text + size}); });
}

[[noreturn]] void refuse(const Stream& stream, std::string_view file_name) {
  if (stream.error) {
    std::rethrow_exception(stream.error);
  }
  const XML_Error code = XML_GetErrorCode(stream.parser.get());
  if (code == XML_ERROR_NO_MEMORY) {
    throw std::bad_alloc();
  }
  const bool is_cut_short = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
  refuse_line(file_name, stream.line(),
              is_cut_short ? "the file ends before its XML does; copy or export it again"
                           : fmt::format("the XML is broken at column {}: {}",
                                         XML_GetCurrentColumnNumber(stream.parser.get()) + 1,
                                         XML_ErrorString(code)));
}

/// Templates leave white space before the declaration, where XML allows none. Inside, it is
/// allowed, and lines keep their numbers.
void move_declaration_first(TextWindow& window) {
  std::string_view rest = window.text();
  const std::string_view word = take_word(rest);
  if (word == "<?xml") {
    char* const start = window.begin() + (word.data() - window.begin());
    std::rotate(window.begin(), start, start + word.size());
  }
}

}  // namespace

std::optional<std::string_view> XmlTag::attribute(std::string_view wanted) const {
  for (const char* const* at = attributes; *at != nullptr; at += 2) {
    if (wanted == *at) {
      return at[1];
    }
  }
  return std::nullopt;
}

void read_xml(InputFile file, const ReadOptions& options, XmlHandler& handler) {
  TextWindow window(std::move(file));
  // The window gives UTF-8, whatever the document declares.
  Stream stream{handler, {XML_ParserCreateNS("UTF-8", space_separator), XML_ParserFree}};
  XML_Parser parser = stream.parser.get();
  if (parser == nullptr) {
    throw std::bad_alloc();
  }
  XML_SetUserData(parser, &stream);
  XML_SetElementHandler(parser, on_open, on_close);
  XML_SetCharacterDataHandler(parser, on_text);
  move_declaration_first(window);
  do {
    const std::string_view text = window.text();
    if (XML_Parse(parser, text.data(), static_cast<int>(text.size()),
                  static_cast<int>(window.is_last())) != XML_STATUS_OK) {
      refuse(stream, window.file_name());
    }
    window.consume_to(window.end());
  } while (!window.is_last() && window.extend());
  warn(options, window.encoding_warning());
}

}  // namespace kinplace::detail
