#include "formats/graphs/xml_stream.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <utility>

#define XML_DTD  // older Expat declares its limits on entity expansion only with this defined
#include <expat.h>
#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

constexpr char space_separator = '\n';

#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
constexpr auto current_line = XML_GetCurrentLineNumber64;
constexpr auto current_column = XML_GetCurrentColumnNumber64;
constexpr auto current_byte = XML_GetCurrentByteIndex64;
#else
constexpr auto current_line = XML_GetCurrentLineNumber;
constexpr auto current_column = XML_GetCurrentColumnNumber;
constexpr auto current_byte = XML_GetCurrentByteIndex;
#endif

struct Stream {
  XmlHandler& handler;
  std::string_view file_name;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser;
  std::exception_ptr error{};
  /// The bytes that Expat has been given, has parsed, and has added as default attributes.
  std::int64_t fed = 0;
  std::int64_t parsed = 0;
  double defaulted = 0;
  int entities = 0;

  [[nodiscard]] std::int64_t line() const {
    return static_cast<std::int64_t>(current_line(parser.get()));
  }
};

/// Runs a callback's work and stores any exception, since none may pass through Expat's C code.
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

[[noreturn]] void refuse_dtd(const Stream& stream) {
  refuse_line(stream.file_name, stream.line(),
              fmt::format("its DTD expands the XML to {}; remove the DTD", past(max_from_dtd)));
}

/// Limits the bytes that default attributes add. Expat itself limits only entity expansion.
void count_defaults(Stream& stream, const char** attributes) {
  attributes += XML_GetSpecifiedAttributeCount(stream.parser.get());
  for (; *attributes != nullptr; ++attributes) {
    stream.defaulted += static_cast<double>(std::string_view(*attributes).size());
  }
  if (!max_from_dtd.allows(stream.defaulted, static_cast<double>(stream.fed))) {
    refuse_dtd(stream);
  }
}

void on_entity(void* user_data, const char* /*name*/, int /*is_parameter*/, const char* /*value*/,
               int /*size*/, const char* /*base*/, const char* /*system_id*/,
               const char* /*public_id*/, const char* /*notation*/) {
  guarded(user_data, [](Stream& stream) {
    if (++stream.entities > max_xml_entities) {
      refuse_line(stream.file_name, stream.line(),
                  fmt::format("the DTD declares over {} entities; remove it", max_xml_entities));
    }
  });
}

void on_namespace(void* user_data, const char* /*prefix*/, const char* name) {
  guarded(user_data, [name](Stream& stream) {
    require_short_id(name == nullptr ? "" : name, stream.file_name, stream.line(),
                     max_xml_name_size);
  });
}

void on_open(void* user_data, const char* full_name, const char** attributes) {
  guarded(user_data, [&](Stream& stream) {
    count_defaults(stream, attributes);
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

[[noreturn]] void refuse(const Stream& stream) {
  if (stream.error) {
    std::rethrow_exception(stream.error);
  }
  const XML_Error code = XML_GetErrorCode(stream.parser.get());
  if (code == XML_ERROR_NO_MEMORY) {
    throw std::bad_alloc();
  }
  if (code == XML_ERROR_AMPLIFICATION_LIMIT_BREACH) {
    refuse_dtd(stream);
  }
  const bool may_be_encoding = code == XML_ERROR_INVALID_TOKEN ||
                               code == XML_ERROR_UNKNOWN_ENCODING ||
                               code == XML_ERROR_INCORRECT_ENCODING;
  const bool is_cut_short = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
  refuse_line(
      stream.file_name, stream.line(),
      is_cut_short
          ? "the file ends before its XML does; copy or export it again"
          : fmt::format("the XML is broken at column {}: {}{}",
                        current_column(stream.parser.get()) + 1, XML_ErrorString(code),
                        may_be_encoding
                            ? "; if the cause is the file's encoding, name it with --encoding"
                            : ""));
}

/// Moves white space from before "<?xml", where templates leave it and XML forbids it, to after it.
/// Line numbers stay the same.
void move_declaration_first(TextWindow& window) {
  std::string_view rest = window.text();
  const std::string_view word = take_word(rest);
  if (word == "<?xml") {
    char* const start = window.begin() + (word.data() - window.begin());
    std::rotate(window.begin(), start, start + word.size());
  }
}

/// Parses what the window holds. Expat rescans an unfinished tag with every piece, so a piece is
/// held back until it is as long as that tag, which keeps the time linear.
void feed(Stream& stream, TextWindow& window) {
  XML_Parser parser = stream.parser.get();
  stream.parsed = std::max<std::int64_t>(stream.parsed, current_byte(parser));
  const std::int64_t unfinished = stream.fed - stream.parsed;
  if (std::cmp_greater_equal(unfinished, max_line_size)) {
    refuse_line(stream.file_name, stream.line(),
                fmt::format("this tag is longer than {}; look for a quote that never closes",
                            in_bytes(max_line_size)));
  }
  const std::string_view text = window.text();
  if (std::ssize(text) < unfinished && !window.is_last()) {
    return;
  }
  stream.fed += std::ssize(text);
  if (XML_Parse(parser, text.data(), static_cast<int>(text.size()),
                static_cast<int>(window.is_last())) != XML_STATUS_OK) {
    refuse(stream);
  }
  window.consume_to(window.end());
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

void read_xml(InputFile file, bool is_converted, XmlHandler& handler) {
  // Expat itself decodes the encoding that a document declares.
  file.set_encoding("bytes");
  TextWindow window(std::move(file));
  Stream stream{
      handler,
      window.file_name(),
      {XML_ParserCreateNS(is_converted ? "UTF-8" : nullptr, space_separator), XML_ParserFree}};
  XML_Parser parser = stream.parser.get();
  if (parser == nullptr) {
    throw std::bad_alloc();
  }
  XML_SetUserData(parser, &stream);
  XML_SetElementHandler(parser, on_open, on_close);
  XML_SetCharacterDataHandler(parser, on_text);
  XML_SetEntityDeclHandler(parser, on_entity);
  XML_SetStartNamespaceDeclHandler(parser, on_namespace);
  XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, max_from_dtd.base);
  XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser,
                                                           static_cast<float>(max_from_dtd.factor));
  move_declaration_first(window);
  do {
    feed(stream, window);
  } while (!window.is_last() && window.extend());
}

}  // namespace kinplace::detail
