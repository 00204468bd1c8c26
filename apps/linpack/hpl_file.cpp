// Reads HPL.dat, whose 31 lines are identified by position. Text after a line's values is ignored.
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "common/library.hpp"
#include "linpack/hpl_format.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::app::linpack {
namespace {

constexpr Index largest_int = std::numeric_limits<int>::max();

template <class Number>
std::optional<Number> whole_word_as(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool is_whole = error == std::errc{} && end == word.data() + word.size();
  return is_whole ? std::optional(number) : std::nullopt;
}

class HplLines {
 public:
  explicit HplLines(InputFile file)
      : name_(file.name()), text_(read_whole_bytes(std::move(file))), rest_(text_) {}

  /// Moves to the next line, which holds `what`, and returns its first word.
  std::string_view first_word(std::string_view what) {
    ++number_;
    if (rest_.empty()) {
      refuse(fmt::format("the file ends where {} should be; an HPL.dat has 31 lines", what));
    }
    line_ = take_line(rest_);
    return take_word(line_);
  }

  /// Reads the first `count` numbers of the next line.
  std::vector<Index> numbers(std::string_view what, Index count, Index least,
                             Index most = largest_int) {
    std::vector<Index> found;
    for (auto word = first_word(what); std::ssize(found) < count; word = take_word(line_)) {
      const auto number = whole_word_as<Index>(word);
      if (!number && !found.empty() && word.find_first_of("+-0123456789") != 0) {
        refuse(fmt::format("{} values of {} were announced, but there {} only {}", count, what,
                           found.size() == 1 ? "is" : "are", found.size()));
      }
      if (!number || *number < least || *number > most) {
        refuse(fmt::format("{} must be a whole number from {} to {}, not {}", what, least, most,
                           in_quotes(word)));
      }
      found.push_back(*number);
    }
    return found;
  }

  Index number(std::string_view what, Index least, Index most = largest_int) {
    return numbers(what, 1, least, most).front();
  }

  /// Reads a line with a count, and then a line with that many values.
  std::vector<Index> list(std::string_view what, Index least, Index most = largest_int) {
    constexpr Index most_values = 100;
    const Index count = number(fmt::format("the number of values of {}", what), 1, most_values);
    return numbers(what, count, least, most);
  }

  [[nodiscard]] bool has_more() const {
    std::string_view rest = rest_;
    return !take_word(rest).empty();
  }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string place() const { return locate(name_, number_); }
  [[noreturn]] void refuse(std::string_view cause) const { refuse_line(name_, number_, cause); }

 private:
  std::string name_;
  std::string text_;
  std::string_view rest_;
  std::string_view line_;
  std::int64_t number_ = 0;
};

void read_destination(HplLines& lines, RunList& run_list) {
  lines.first_word("the title");
  lines.first_word("the title's second line");
  const std::string name(lines.first_word("the output file's name"));
  const Index device = lines.number("the output device", -largest_int);
  run_list.is_for_stderr = device == 7;
  if (device != 6 && device != 7) {
    if (name.empty()) {
      lines.refuse("this device is a file, but line 3 names none; name one, or use device 6");
    }
    run_list.output = name;
  }
}

double read_threshold(HplLines& lines, RunList& run_list) {
  const std::string_view word = lines.first_word("the threshold");
  const auto threshold = whole_word_as<double>(word);
  if (!threshold || !std::isfinite(*threshold)) {
    lines.refuse(
        fmt::format("the threshold must be a number, such as 16.0, not {}", in_quotes(word)));
  }
  if (*threshold > 0) {
    return *threshold;
  }
  run_list.warnings.push_back(
      lines.place() + "this threshold turns HPL's check off; the residual is held to 16 anyway");
  return Problem{}.threshold;
}

/// Reads the unused tuning lines only to detect damage, such as a lost line that shifts the rest.
void skip_tuning(HplLines& lines, RunList& run_list) {
  for (const char* list : {"PFACT", "NBMIN", "NDIV", "RFACT", "BCAST", "DEPTH"}) {
    lines.list(list, -largest_int);
  }
  for (const char* setting : {"SWAP", "the swapping threshold", "the form of L1", "the form of U",
                              "the equilibration", "the memory alignment"}) {
    lines.number(setting, -largest_int);
  }
  run_list.warnings.push_back(fmt::format(
      "{}: ignoring the tuning lines 14 to 31 (PFACT, NBMIN, NDIV, RFACT, BCAST, DEPTH, SWAP and "
      "its threshold, L1 and U form, equilibration, alignment){}; each N, NB and grid runs once",
      lines.name(), lines.has_more() ? " and all after them" : ""));
}

}  // namespace

RunList read_hpl_file(const std::filesystem::path& path) {
  HplLines lines{InputFile(path)};
  RunList run_list;
  read_destination(lines, run_list);
  const std::vector<Index> ns = lines.list("N", 1, largest_n);
  run_list.place_of_n = lines.place();
  const std::vector<Index> blocks = lines.list("NB", 1);
  run_list.place_of_block = lines.place();
  const bool by_columns = lines.number("PMAP", 0, 1) == 1;
  const std::vector<Index> ps = lines.list("P", 1);
  run_list.place_of_grid = lines.place();
  const std::vector<Index> qs = lines.numbers("Q", std::ssize(ps), 1);
  const double threshold = read_threshold(lines, run_list);
  skip_tuning(lines, run_list);

  for (std::size_t grid = 0; grid < ps.size(); ++grid) {
    for (const Index n : ns) {
      for (const Index block : blocks) {
        const LinpackSizes sizes{n, block, static_cast<int>(ps[grid]), static_cast<int>(qs[grid])};
        run_list.problems.push_back({sizes, by_columns, threshold});
      }
    }
  }
  return run_list;
}

}  // namespace kinplace::app::linpack
