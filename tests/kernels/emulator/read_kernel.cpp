// Reads the PTX that nvcc writes. It trusts the syntax, and refuses every name that it cannot
// place.
#include <algorithm>
#include <cstdlib>
#include <set>
#include <unordered_map>
#include <utility>

#include "kernels/emulator/kernel.hpp"

namespace kinplace::emulator {
namespace {

using std::string_view;

constexpr const char* punctuation = " \t\n,{}[]()|<>";
constexpr const char* digits = "0123456789";

string_view without_number(string_view name) {
  return name.substr(0, name.find_last_not_of(digits) + 1);
}

/// Reads an integer, or the bits of a float, which PTX writes as 0f or 0d and hexadecimal digits.
std::uint64_t literal(string_view word) {
  const bool is_float = word.starts_with("0f") || word.starts_with("0d");
  return std::strtoull(std::string(word.substr(is_float ? 2 : 0)).c_str(), nullptr,
                       is_float ? 16 : 0);
}

class KernelReader {
 public:
  KernelReader(string_view ptx, const std::string& name) : kernel_{.name = name} {
    const std::size_t entry = ptx.find(".entry " + name + "(");
    require(entry != string_view::npos, "a kernel is missing from the PTX");
    const std::size_t body = ptx.find('{', entry);
    const std::size_t first = ptx.find('(', entry);
    for (const string_view one : split(ptx.substr(first, ptx.find(')', first) - first), "(,")) {
      if (const auto words = split(one, punctuation); !words.empty()) {
        declare(words, {});
      }
    }
    kernel_.parameter_count = kernel_.variables.size();
    module_ = ptx.substr(0, ptx.find(".entry "));
    std::size_t end = body + 1;
    for (int depth = 1; depth > 0; ++end) {
      depth += static_cast<int>(ptx[end] == '{') - static_cast<int>(ptx[end] == '}');
    }
    for (const string_view line : split(ptx.substr(body, end - body), "\n")) {
      std::ranges::for_each(split(line.substr(0, line.find("//")), ";"),
                            [this](string_view statement) { read(statement); });
    }
  }

  [[nodiscard]] Kernel finish() {
    for (const auto& [branch, label] : branches_) {
      kernel_.instructions[branch].operands = {labels_.at(label)};
    }
    return std::move(kernel_);
  }

 private:
  void read(string_view statement) {
    const std::vector<string_view> words = split(statement, punctuation);
    if (words.empty() || words[0] == ".pragma" || words[0] == ".loc") {
      return;
    }
    if (words[0] == ".reg") {
      for (const string_view name : std::span(words).subspan(2)) {
        register_families_.insert(without_number(name));
      }
    } else if (words[0] == ".shared") {
      declare(words, {.space = Space::shared});
    } else if (words[0] == ".local") {
      declare(words, {.is_per_thread = true});
    } else if (words[0].ends_with(':')) {
      labels_[words[0].substr(0, words[0].size() - 1)] = std::ssize(kernel_.instructions);
    } else {
      add_instruction(statement.substr(words[0].data() - statement.data()), words);
    }
  }

  /// Reads a declaration such as ".shared .align 8 .b8 name[64]" or ".param .u64 name".
  void declare(std::span<const string_view> words, Variable variable) {
    const bool is_array = words.back().find_first_not_of(digits) == string_view::npos;
    const string_view type = *std::ranges::find_if(
        words, [](string_view word) { return word[0] == '.' && without_number(word).size() == 2; });
    variable.size = literal(type.substr(2)) / 8 * (is_array ? literal(words.back()) : 1);
    kernel_.variables.push_back(variable);
    names_[words[words.size() - (is_array ? 2 : 1)]] =
        constant(kernel_.variables.size() * variable_spacing);
  }

  void add_instruction(string_view text, std::span<const string_view> words) {
    Instruction instruction{.text = text};
    if (words[0][0] == '@') {
      instruction.runs_if = words[0][1] != '!';
      instruction.guard = operand(words[0].substr(instruction.runs_if ? 1 : 2));
      words = words.subspan(1);
    }
    decode(words[0], instruction);
    if (instruction.flow == Flow::branch) {
      branches_.emplace_back(kernel_.instructions.size(), words[1]);
      words = words.first(1);
    }
    for (const string_view word : words.subspan(1)) {
      const std::size_t plus = word.find('+');
      if (plus != string_view::npos) {
        instruction.offset = static_cast<std::int64_t>(literal(word.substr(plus + 1)));
      }
      instruction.operands.push_back(operand(word.substr(0, plus)));
    }
    kernel_.instructions.push_back(std::move(instruction));
  }

  int constant(std::uint64_t value) {
    const auto [entry, is_new] = kernel_.constants.try_emplace(value, kernel_.register_count);
    kernel_.register_count += is_new ? 1 : 0;
    return entry->second;
  }

  int operand(string_view word) {
    if (word[0] == '-' || std::isdigit(word[0]) != 0) {
      return constant(literal(word));
    }
    if (const auto known = names_.find(word); known != names_.end()) {
      return known->second;
    }
    if (word == "_" || register_families_.contains(without_number(word))) {
      return names_[word] = kernel_.register_count++;
    }
    if (word[0] == '%' || word == "WARP_SZ") {
      return names_[word] = kernel_.specials[word] = kernel_.register_count++;
    }
    declare_from_module(word);
    return names_.at(word);
  }

  /// Shared variables that several kernels use are declared before the first kernel.
  void declare_from_module(string_view name) {
    for (const string_view line : split(module_, "\n;")) {
      const std::vector<string_view> words = split(line, punctuation);
      if (std::ranges::count(words, name) > 0 && words[0] == ".shared") {
        declare(words, {.space = Space::shared});
        return;
      }
    }
    throw Fault("the emulator has no calls or global variables, such as " + std::string(name));
  }

  Kernel kernel_;
  string_view module_;
  std::unordered_map<string_view, int> names_;
  std::set<string_view> register_families_;
  std::unordered_map<string_view, int> labels_;
  std::vector<std::pair<std::size_t, string_view>> branches_;
};

}  // namespace

std::vector<string_view> split(string_view text, const char* separators) {
  std::vector<string_view> parts;
  for (std::size_t end = 0; (end = text.find_first_not_of(separators, end)) < text.size();) {
    const std::size_t first = std::exchange(end, text.find_first_of(separators, end));
    parts.push_back(text.substr(first, end - first));
  }
  return parts;
}

Kernel read_kernel(string_view ptx, const std::string& name) {
  return KernelReader(ptx, name).finish();
}

}  // namespace kinplace::emulator
