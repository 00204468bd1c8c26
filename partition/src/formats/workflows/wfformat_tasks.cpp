#include "formats/workflows/wfformat_tasks.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <streambuf>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// A stream buffer that feeds a text to the JSON parser and reports the current line.
class LineCounter final : public std::streambuf {
 public:
  explicit LineCounter(std::string_view text) : counted_(text.data()) {
    char* const begin = const_cast<char*>(text.data());  // the buffer is never written to
    setg(begin, begin, begin + text.size());
  }

  std::int64_t line() {
    // The parser reads one character past a number.
    const char* const reached = gptr() == eback() ? eback() : gptr() - 1;
    line_ += std::count(counted_, reached, '\n');
    counted_ = reached;
    return line_;
  }

 private:
  const char* counted_;
  std::int64_t line_ = 1;
};

/// The meaning of a JSON value, which follows from its position in the document.
enum class Role {
  document,
  workflow,
  specification,
  execution,
  tasks,
  task,
  id,
  name,
  run_time,
  relatives,
  relative,
  other
};

/// Collects tasks from SAX events. Most of a document is lists of files, so no tree is built.
class TaskCollector final : public nlohmann::json::json_sax_t {
 public:
  TaskCollector(LineCounter& lines, std::string_view file_name, WorkflowTasks& found)
      : lines_(lines), file_name_(file_name), found_(found) {}

  bool null() override { return true; }
  bool binary(binary_t& /*bytes*/) override { return true; }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return scalar(fmt::format("{}", value));
  }
  bool string(string_t& text) override { return scalar(text); }

  bool key(string_t& key) override {
    key_ = key;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    const Role role = role_of_next();
    if (role == Role::task) {
      tasks_->push_back({.line = lines_.line()});
    }
    require(role <= Role::execution || role == Role::task || role == Role::other, "an object");
    return open(role);
  }

  bool start_array(std::size_t /*size*/) override {
    const Role role = role_of_next();
    if (role == Role::tasks) {
      tasks_ = open_.back() == Role::workflow        ? &found_.plain
               : open_.back() == Role::specification ? &found_.specified
                                                     : &found_.executed;
    }
    require(role == Role::tasks || role == Role::relatives || role == Role::other, "a list");
    return open(role);
  }

  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash == std::string_view::npos ? cause.find("] ") + 2 : dash + 3);
    refuse_line(file_name_, lines_.line(), "the JSON is broken: " + abridged(cause));
  }

 private:
  bool open(Role role) {
    require_shallow(open_.size(), file_name_, lines_.line());
    open_.push_back(role);
    return true;
  }

  Role role_of_next() {
    if (open_.empty()) {
      return Role::document;
    }
    switch (open_.back()) {
      case Role::tasks:
        return Role::task;
      case Role::relatives:
        return Role::relative;
      case Role::other:
        return Role::other;
      default:
        break;
    }
    const bool is_of_task = open_.back() == Role::task;
    const Role role = is_of_task ? role_in_task() : role_in_workflow();
    if (role == Role::other && key_ != "schemaVersion") {
      found_.unused.add(is_of_task ? "task fields" : "workflow fields", key_);
    }
    return role;
  }

  [[nodiscard]] Role role_in_workflow() const {
    if (open_.back() == Role::document) {
      return key_ == "workflow" ? Role::workflow : Role::other;
    }
    if (open_.back() == Role::workflow && (key_ == "specification" || key_ == "execution")) {
      return key_ == "execution" ? Role::execution : Role::specification;
    }
    return key_ == "tasks" || key_ == "jobs" ? Role::tasks : Role::other;
  }

  [[nodiscard]] Role role_in_task() const {
    if (key_ == "id" || key_ == "name") {
      return key_ == "id" ? Role::id : Role::name;
    }
    if (key_ == "parents" || key_ == "children") {
      return Role::relatives;
    }
    return key_ == "runtimeInSeconds" || key_ == "runtime" ? Role::run_time : Role::other;
  }

  bool scalar(const std::string& text) {
    const Role role = role_of_next();
    if (role == Role::id || role == Role::name) {
      (role == Role::id ? tasks_->back().id : tasks_->back().name) = text;
    } else if (role == Role::relative) {
      (key_ == "parents" ? tasks_->back().parents : tasks_->back().children).push_back(text);
    } else if (role == Role::run_time) {
      tasks_->back().run_time = parse_run_time(text);
    } else {
      require(role == Role::other, "a single value");
    }
    return true;
  }

  double parse_run_time(const std::string& text) {
    const double seconds = parse_number(text).value_or(-1);
    if (!std::isfinite(seconds) || seconds < 0) {
      refuse_line(file_name_, lines_.line(),
                  fmt::format("the run time {} must be a number, 0 or more", in_quotes(text)));
    }
    return seconds;
  }

  void require(bool is_expected, std::string_view found) {
    if (!is_expected) {
      refuse_line(
          file_name_, lines_.line(),
          fmt::format("WfFormat does not allow {} here; check the file against its schema", found));
    }
  }

  LineCounter& lines_;
  std::string_view file_name_;
  WorkflowTasks& found_;
  std::vector<Role> open_;
  std::string key_;
  std::vector<WorkflowTask>* tasks_ = nullptr;
};

}  // namespace

WorkflowTasks parse_workflow_tasks(std::string_view text, std::string_view file_name) {
  WorkflowTasks found;
  LineCounter lines(text);
  std::istream stream(&lines);
  TaskCollector collector(lines, file_name, found);
  nlohmann::json::sax_parse(stream, &collector);
  return found;
}

}  // namespace kinplace::detail
