#include <string>
#include <vector>

#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "partition/text/output_file.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::test {
namespace {

using namespace std::string_view_literals;

std::string decoded(std::string_view bytes, const std::string& encoding = "") {
  const ScratchFolder folder;
  return detail::read_whole_text(
      detail::InputFile(folder.write("text", bytes), {.encoding = encoding}));
}

TEST(Encodings, ReadUnicodeWhereverACharacterIsCut) {
  std::string rows;
  std::u16string wide_rows;
  while (rows.size() < 400'000) {
    rows += "a,é€,𝄞𝄞𝄞\n";
    wide_rows += u"a,é€,𝄞𝄞𝄞\n";
  }
  for (std::size_t shift = 0; shift < 5; ++shift) {
    const std::string text = std::string(shift, 'x') + rows;
    const std::u16string wide = u"\uFEFF" + std::u16string(shift, u'x') + wide_rows;
    EXPECT_TRUE(decoded(text) == text);
    EXPECT_TRUE(decoded("\uFEFF" + text) == text);
    EXPECT_TRUE(decoded({reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}, "utf-16") ==
                text);
  }
}

TEST(Encodings, AreNeverGuessedHoweverLateTheyShow) {
  for (const std::size_t lines : {0, 4095, 700'000}) {
    const std::string lead(lines, '\n');
    EXPECT_TRUE(mentions(refusal_of([&] { return decoded(lead + "caf\xE9"); }),
                         {"text:" + std::to_string(lines + 1) + ": ", "--encoding"}));
    EXPECT_TRUE(decoded(lead + "caf\xE9", "cp1252") == lead + "café");
  }
  EXPECT_EQ(decoded("caf\xE9", "cp1251"), "cafй");
  EXPECT_EQ(decoded("caf\xE9", "bytes"), "caf\xE9");
  for (const std::string_view utf16 : {"\xFF\xFEi\0d\0"sv, "i\0d\0"sv, "\n\0i\0"sv}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return decoded(utf16); }), {"--encoding utf-16"}));
  }
}

TEST(Encodings, DropNothing) {
  for (const std::string_view bytes : {"\xFF\xFEi\0d"sv, "\xFF\xFEi\0\0\xDCi\0"sv}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return decoded(bytes, "utf-16"); }), {"not utf-16"}));
  }
  EXPECT_TRUE(mentions(refusal_of([&] { return decoded("\xE9!", "utf-8//IGNORE"); }), {"text:1:"}));
  EXPECT_TRUE(mentions(refusal_of([&] { return decoded("a", "klingon"); }), {"is no encoding"}));
}

TEST(Compression, ReadsJoinedFilesWholeAndRefusesEveryOneThatIsCutShort) {
  const ScratchFolder folder;
  for (const std::string name : {"part.gz", "part.xz"}) {
    detail::OutputFile file(folder / name);
    file.write("some text\n");
    file.commit();
    const std::string part = folder.read(name);
    EXPECT_EQ(decoded(part + part), "some text\nsome text\n");
    for (std::size_t size = 6; size < 2 * part.size(); ++size) {
      EXPECT_TRUE(size == part.size() ||
                  mentions(refusal_of([&] { return decoded((part + part).substr(0, size)); }),
                           {"cut short"}))
          << name << size;
    }
    std::string damaged = part;
    damaged[part.size() - 6] ^= 1;
    EXPECT_TRUE(mentions(refusal_of([&] { return decoded(damaged); }), {"damaged"}));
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
