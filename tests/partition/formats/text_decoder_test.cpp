#include <string>

#include <iconv.h>

#include "formats/text/text_window.hpp"
#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"

namespace kinplace::test {
namespace {

using namespace std::string_view_literals;

std::string converted(std::string text, const char* from, const char* to) {
  std::string result(4 * text.size(), '\0');
  char* in = text.data();
  char* out = result.data();
  std::size_t in_left = text.size();
  std::size_t out_left = result.size();
  iconv_t converter = iconv_open(to, from);
  EXPECT_EQ(iconv(converter, &in, &in_left, &out, &out_left), 0);
  iconv_close(converter);
  result.resize(result.size() - out_left);
  return result;
}

std::string decoded(std::string_view bytes) {
  const ScratchFolder folder;
  detail::TextWindow window(folder.write("text", bytes));
  std::string text(window.text());
  for (window.consume_to(window.end()); !window.is_last() && window.extend();
       window.consume_to(window.end())) {
    text += window.text();
  }
  return text;
}

TEST(TextDecoder, ReadsUnicodeWhereverACharacterIsCut) {
  std::string rows;
  while (rows.size() < 400'000) {
    rows += "a,é€,𝄞𝄞𝄞\n";
  }
  for (std::size_t shift = 0; shift < 5; ++shift) {
    const std::string text = std::string(shift, 'x') + rows;
    for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
      EXPECT_TRUE(decoded(converted(text, "UTF-8", encoding)) == text) << encoding;
      EXPECT_TRUE(decoded(converted("\uFEFF" + text, "UTF-8", encoding)) == text) << encoding;
    }
  }
}

TEST(TextDecoder, ReadsWindows1252HoweverLateItShows) {
  std::string letters = "Ma\xDF\x85 ";  // by chance valid UTF-8
  for (int byte = 0x80; byte <= 0xFF; ++byte) {
    if ("\x81\x8D\x8F\x90\x9D"sv.find(static_cast<char>(byte)) == std::string_view::npos) {
      letters += {static_cast<char>(byte), ' '};
    }
  }
  for (const std::size_t lead : {0, 4095, 700'000}) {
    const std::string bytes = std::string(lead, 'x') + letters + "caf\xE9";
    EXPECT_TRUE(decoded(bytes) == converted(bytes, "WINDOWS-1252", "UTF-8")) << lead;
  }
  EXPECT_EQ(decoded("caf\xE9"), "café");
}

TEST(TextDecoder, KeepsUtf8BesideARowFromAnotherProgram) {
  EXPECT_EQ(decoded("Zürich\nGenève\nZ\xFCrich\n"), "Zürich\nGenève\nZürich\n");
}

TEST(TextDecoder, RefusesDamagedUtf16) {
  for (const std::string_view bytes : {"\xFF\xFEi\0d"sv, "\xFF\xFEi\0\0\xDCi\0"sv}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return decoded(bytes); }), {"UTF-16", "damaged"}));
  }
}

TEST(WordReader, TakesLinesThatEndInCarriageReturns) {
  const ScratchFolder folder;
  const Hierarchy graph = read_hierarchy(folder.write("g.graph", "% made\r3 1\r3\r\r1\r"));
  EXPECT_EQ(outline(graph), "1=1 2=1 3=1 | :1,3");
  EXPECT_EQ(read_plan(folder.write("g.part", "1\r0\r1\n"), graph, Machine::uniform(2)).node_of,
            (std::vector{1, 0, 1}));
}

}  // namespace
}  // namespace kinplace::test
