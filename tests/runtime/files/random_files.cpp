#include "runtime/files/random_files.hpp"

#include <cmath>
#include <map>

#include "partition/journal.hpp"

namespace kinplace::test {
namespace {

using Row = std::vector<std::string>;
using std::to_string;

std::string joined(const Row& cells, const std::string& between) {
  std::string text;
  for (const std::string& cell : cells) {
    text += (&cell == cells.data() ? "" : between) + cell;
  }
  return text;
}

std::string in_csv_quotes(const std::string& cell) {
  std::string text = "\"";
  for (const char letter : cell) {
    text.append(letter == '"' ? 2 : 1, letter);
  }
  return text + '"';
}

void insert_somewhere(Dice& dice, std::vector<Row>& rows, Row row) {
  rows.insert(dice.one_in(2) ? rows.end() : rows.begin() + dice.below(rows.size() + 1),
              std::move(row));
}

/// Spells a table in some dialect, and may add what people and programs add to tables.
std::string spell_table(Dice& dice, Row header, std::vector<Row> rows) {
  const std::string delimiter = dice.pick({",", ",", ";", "\t"});
  const std::string end = dice.pick({"\n", "\n", "\r\n", "\r"});
  const std::string blank = dice.one_in(8) ? " " : "";
  const bool quotes_all = dice.one_in(6);
  if (dice.one_in(5) && !rows.empty()) {  // hides the later rows from the sample of first rows
    header.emplace_back("remark");
    rows[0].resize(header.size() - 1);
    rows[0].emplace_back(140'000, 'x');
  }
  for (int copies = dice.one_in(8) ? 2 : 0; copies > 0; --copies) {
    insert_somewhere(dice, rows, header);
  }
  if (dice.one_in(10) && !rows.empty()) {
    header.resize(header.size() + 2);
    for (int notes = 0; notes < 3; ++notes) {
      Row& row = rows[dice.below(rows.size())];
      row.resize(header.size());
      row.back() = "see me";
    }
  }
  rows.insert(rows.begin(), header);
  std::string text = dice.one_in(8) ? "\xEF\xBB\xBF" : "";
  text += dice.one_in(8) ? "My table" + end + end : "";
  for (Row& row : rows) {
    for (std::string& cell : row) {
      const bool needs_quotes =
          cell.find_first_of(delimiter + "\r\n") != std::string::npos || cell.starts_with('"');
      cell = quotes_all || needs_quotes ? in_csv_quotes(cell) : cell;
      cell.insert(0, blank);
    }
    text.append(joined(row, delimiter)).append(end).append(dice.one_in(30) ? end : "");
    text += dice.one_in(1500) ? dice.pick({"\"open", "\"a\"b", "# a remark\n"}) : "";
  }
  return dice.one_in(4) ? text.substr(0, text.size() - end.size()) : text;
}

std::string random_name(Dice& dice, int style, int number) {
  const std::string digits = to_string(number);
  if (style == 0 || (style > 1 && dice.one_in(2))) {
    return style == 0 ? to_string(number + 1) : "n" + digits;
  }
  const std::string start =
      style == 1   ? "n"
      : style == 2 ? dice.pick({"caf\u00E9", "cafe\u0301", "\u5C71"})
      : style == 3 ? dice.pick({"'=", "'@", "o'"})
      : style == 4 ? dice.pick({"two\nlines\n", "\"so\",\r\n", "5\" ", "a,b", "\n\n\n\n\n\n\n\n\n"})
                   : dice.pick({"#", "a b", "a/b", "=", "x|"});
  return start + digits;
}

std::string in_other_form(const std::string& name) {
  return name.starts_with("caf\u00E9")    ? "cafe\u0301" + name.substr(5)
         : name.starts_with("cafe\u0301") ? "caf\u00E9" + name.substr(6)
                                          : name;
}

std::string random_weight(Dice& dice, int style) {
  if (style < 2 || !dice.one_in(4)) {
    return to_string(dice.below(9));
  }
  return style == 2   ? dice.pick({"2.5", "0.125", "1.200", "", "NA"})
         : style == 3 ? dice.pick({"2,5", "0,125", "1,200"})
         : style == 4 ? dice.pick({"1e-12", "0.333333333333333", "4e18", "7e-30"})
                      : dice.pick({"1,200", "1.200", "1,5", "1.5", "3", "4", "5", "6"});
}

/// Returns the cells memory, pin, together and needs.
Row random_constraint_cells(Dice& dice, bool is_doubtful, const Row& names) {
  if (is_doubtful && dice.one_in(6)) {
    return {dice.pick({"", "3"}), dice.pick({"", "", "NA"}),
            dice.one_in(2) ? names[dice.below(names.size())]
                           : dice.pick({"DB", "db", "Group A", "Group B"}),
            ""};
  }
  return is_doubtful ? Row(4)
                     : Row{dice.pick({"", "4 GB", "12"}), dice.pick({"", "", "1", "2"}),
                           dice.pick({"", "", "g1", "g2 g3"}), dice.pick({"", "gpu"})};
}

class HierarchyTable {
 public:
  explicit HierarchyTable(Dice& dice) : dice_(dice) {
    const int style = dice.below(6);
    for (int entity = 0, count = 1 + dice.below(dice.one_in(4) ? 6 : 60); entity < count;
         ++entity) {
      names_.push_back(random_name(dice, style, entity));
    }
    for (int entity = 0; entity < std::ssize(names_); ++entity) {
      add_entity(entity);
    }
    if (dice.one_in(2)) {
      dice.shuffle(rows_);
    }
    for (int count = dice.one_in(2) ? 0 : 1 + dice.below(2); count > 0; --count) {
      add_oddity();
    }
  }

  Sample sample() && {
    Row header{"id", "parent", "weight", "family_weight", "memory", "pin", "together", "needs"};
    header.resize(width_);
    ReadOptions options{.literal = dice_.one_in(10)};
    if (width_ > 3 && dice_.one_in(4)) {
      header[3] = dice_.pick({"second", "alias", "seperate"});
      options.further_weight_columns.resize(header[3] == "second" ? 1 : 0, "second");
    }
    if (width_ > 4 && dice_.one_in(3)) {
      rows_.insert(rows_.begin(), {"", "", "", "", "MB"});
    }
    return {spell_table(dice_, header, rows_), options};
  }

 private:
  std::string some_name() { return names_[dice_.below(names_.size())]; }

  std::string parent_of(int entity) {
    if (implied_ && dice_.one_in(3)) {
      return "group" + to_string(dice_.below(20));
    }
    const int parent = is_deep_ ? std::max(entity - 1 - dice_.below(2), 0) : dice_.below(entity);
    return (dice_.one_in(3) ? in_other_form(names_[parent]) : names_[parent]) + point_;
  }

  void add_entity(int entity) {
    Row row{names_[entity], "", random_weight(dice_, weights_), random_weight(dice_, weights_)};
    const Row cells = random_constraint_cells(dice_, doubts_labels_, names_);
    row.insert(row.end(), cells.begin(), cells.end());
    row.resize(width_);
    const bool is_root = entity == 0 || dice_.one_in(20);
    Row parents(is_root ? 0 : 1 + (several_ > 0 ? dice_.below(3) : 0));
    std::ranges::generate(parents, [&] { return parent_of(entity); });
    if (is_root || several_ > 1) {
      const std::string list = joined(parents, several_ == 2 ? "|" : "', '");
      parents = {is_root         ? (root_ == "self" ? row[0] : root_)
                 : several_ == 2 ? list
                                 : "['" + list + "']"};
    }
    for (const std::string& parent : parents) {
      row[1] = parent;
      rows_.push_back(row);
      row[0] = in_other_form(row[0]);
    }
  }

  void add_oddity() {
    double sum = 0;
    for (const Row& row : rows_) {
      sum += row.size() > 2 ? std::strtod(row[2].c_str(), nullptr) : 0;
    }
    const std::string total = to_string(std::llround(std::min(sum, 1e9)));
    const std::vector<Row> oddities{
        {names_[0], names_.back()},
        {some_name(), some_name()},
        {some_name(), "", "77", "77", "77", "0"},
        {dice_.pick({"Total", "Sum", "Summe", "", "North total"}), "", total},
        {"subtotal", some_name(), to_string(dice_.below(30))},
        {"", "Total", "1"},
        {"odd", dice_.pick({"NA", "NULL", "N1", "Group3", "#REF!", "n1;what", "n1 n2", "1,2"})},
        {"odd", "7", dice_.pick({"-1", "heavy", "2.5", "2,5"})},
        {dice_.pick({"a note", "# a note", "#7"})},
        {dice_.pick({"parent", "#old", "=1"}), some_name()}};
    Row row = oddities[dice_.below(oddities.size())];
    row.resize(std::min(row.size(), width_));
    insert_somewhere(dice_, rows_, row);
  }

  Dice& dice_;
  std::size_t width_ = dice_.one_in(4) ? 8 : 2 + dice_.below(3);
  int weights_ = dice_.below(6);
  /// Whether entities have one parent (0), a row for each of several (1), or a list of them.
  int several_ = dice_.below(4);
  bool implied_ = dice_.one_in(4);
  bool is_deep_ = dice_.one_in(2);
  bool doubts_labels_ = dice_.one_in(2);
  std::string point_ = dice_.one_in(20) ? ".0" : "";
  std::string root_ = dice_.pick({"", "", "", "self", "NULL", "NA", "-"});
  Row names_;
  std::vector<Row> rows_;
};

/// Joins lines of words, with comments between them, and may damage one.
std::string spell_lines(Dice& dice, std::vector<Row> lines) {
  if (dice.one_in(3)) {
    const auto at = lines.begin() + dice.below(lines.size());
    if (const int way = dice.below(4); way == 0) {
      lines.erase(at);
    } else if (way == 1) {
      lines.push_back({"1"});
    } else {
      at->resize(at->size() - (way == 2 && !at->empty() ? 1 : 0));
      at->push_back(dice.pick({"1", "2", "3", "x", "999"}));
    }
  }
  const std::string end = dice.pick({"\n", "\n", "\r\n", "\r"});
  std::string text;
  for (const Row& line : lines) {
    text.append(dice.one_in(12) ? "% a comment" + end : "").append(joined(line, " ")).append(end);
  }
  return text + (dice.one_in(4) ? end + end : "");
}

/// Drops, repeats, misspells or reorders some of the names that a table refers to.
void disturb(Dice& dice, Row& names) {
  if (dice.one_in(2)) {
    dice.shuffle(names);
  }
  for (int count = dice.one_in(2) ? 0 : 1 + dice.below(2); count > 0 && names.size() > 1; --count) {
    const auto at = names.begin() + dice.below(names.size());
    if (const int way = dice.below(4); way == 0) {
      names.erase(at);
    } else if (way == 1) {
      *at = dice.one_in(2) ? in_other_form(*at) : "N" + at->substr(1);
    } else {
      names.insert(at,
                   way == 2 ? names[dice.below(names.size())] : dice.pick({"Total", "gone", ""}));
    }
  }
}

}  // namespace

Sample random_hierarchy_csv(Dice& dice) {
  return HierarchyTable(dice).sample();
}

std::string random_graph(Dice& dice) {
  const int count = 2 + dice.below(40);
  const int weights = dice.below(3);
  const bool has_edge_weights = dice.one_in(2);
  const int style = dice.one_in(2) ? 0 : 4;
  std::map<std::pair<int, int>, std::string> edges;
  for (int left = dice.below(3L * count); left > 0; --left) {
    const int one = dice.below(count - 1);
    edges[{one, one + 1 + dice.below(count - one - 1)}] = random_weight(dice, style);
  }
  std::vector<Row> lines(count + 1, Row(weights));
  for (Row& line : lines) {
    std::ranges::generate(line, [&] { return random_weight(dice, style); });
  }
  lines[0] = {to_string(count), to_string(edges.size()),
              to_string((weights > 0 ? 10 : 0) + (has_edge_weights ? 1 : 0)), to_string(weights)};
  for (const auto& [ends, weight] : edges) {
    for (const auto& [from, to] : {ends, std::pair(ends.second, ends.first)}) {
      lines[from + 1].push_back(to_string(to + 1) + (has_edge_weights ? " " + weight : ""));
    }
  }
  return spell_lines(dice, lines);
}

std::string random_hypergraph(Dice& dice) {
  const int count = 1 + dice.below(40);
  const int nets = dice.below(40);
  const int layout = dice.below(2) + 10 * dice.below(2);
  const int style = dice.one_in(2) ? 0 : 4;
  std::vector<Row> lines{{to_string(nets), to_string(count), to_string(layout)}};
  for (int net = 0; net < nets; ++net) {
    Row& line = lines.emplace_back(layout % 10, random_weight(dice, style));
    for (int left = 1 + dice.below(5); left > 0; --left) {
      line.push_back(to_string(1 + dice.below(count)));
    }
  }
  for (int vertex = 0; vertex < count && layout >= 10; ++vertex) {
    lines.push_back({random_weight(dice, style)});
  }
  return spell_lines(dice, lines);
}

std::string random_plan_csv(Dice& dice, Row names) {
  disturb(dice, names);
  std::vector<Row> rows;
  for (const std::string& name : names) {
    rows.push_back({(name.starts_with('=') && dice.one_in(2) ? "'" : "") + name,
                    dice.one_in(90) ? dice.pick({"7", "x", ""}) : to_string(dice.below(3))});
  }
  return spell_table(dice, {"id", "node"}, rows);
}

std::string random_partition(Dice& dice, int count) {
  std::vector<Row> lines(count);
  std::ranges::generate(lines, [&] { return Row{to_string(dice.below(3))}; });
  return spell_lines(dice, lines);
}

std::string random_constraints(Dice& dice, Row names) {
  disturb(dice, names);
  const bool is_doubtful = dice.one_in(2);
  std::vector<Row> rows;
  for (const std::string& name : names) {
    rows.push_back(random_constraint_cells(dice, is_doubtful, names));
    rows.back().push_back(name);
  }
  return spell_table(dice, {"memory", "pin", "together", "needs", "id"}, rows);
}

std::string random_journal(Dice& dice, const Row& names) {
  std::string text(detail::journal_header);
  for (int left = dice.below(2 * names.size()); left > 0; --left) {
    text +=
        joined({names[dice.below(names.size())], dice.pick({"succeeded", "succeeded", "failed"}),
                "0", "host", "1", dice.pick({"0.1", "7.25", "3e-3"}), "0123abcd\n"},
               "\t");
    text += dice.one_in(200) ? "damaged\n" : "";
  }
  return text + dice.pick({"", "", "torn", "damaged\n"});
}

}  // namespace kinplace::test
