#include "partition/parts/table_parts.hpp"

#include <utility>

#include "partition/text/fields.hpp"
#include "partition/text/line_error.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

TableParts::TableParts(SharedFile& file, ReadOptions options, TableLayout layout)
    : file_(file), peers_(file.peers()), options_(std::move(options)), layout_(std::move(layout)) {}

void TableParts::claim(const Steps& steps) {
  warnings_.clear();
  fault_.reset();
  ReadOptions options = options_;
  options.on_warning = [this](const std::string& text) {
    warnings_.push_back({table_->line(), text});
  };
  try {
    table_.emplace(file_.open_start(), options, layout_);
    if (earlier_mark_.mark != 0) {
      table_->decimal_choice() = earlier_mark_;
    }
    steps.claim(*table_);
  } catch (const InputError&) {
    for (const Sighting& warning : warnings_) {
      warn(options_, warning.text);
    }
    throw;
  }
}

void TableParts::read_part(const Steps& steps) {
  try {
    steps.read(*table_);
  } catch (const LineError& error) {
    fault_ = {error.line, error.what()};
  } catch (const InputError& error) {
    fault_ = {std::max(table_->line() + 1, file_.first_line()), error.what()};
  }
}

void TableParts::read(const Steps& steps) {
  if (peers_.is_root()) {
    claim(steps);
  }
  if (peers_.is_alone()) {
    read_part(steps);
    return;
  }
  file_.split(peers_.is_root() ? table_->rows_start() : RowsStart());
  for (bool must_read = true; peers_.any(must_read);) {
    if (must_read) {
      claim(steps);
      table_->continue_in(file_.open_part(), file_.first_line());
      read_part(steps);
    }
    must_read = revise_decimal_mark();
    must_read = steps.revise() || must_read;
  }
  file_.close();
  drop_repeated_warnings();
}

bool TableParts::revise_decimal_mark() {
  const DecimalChoice& own = table_->decimal_choice();
  Parcel parcel;
  if (own.mark != 0) {
    parcel.put(peers_.rank());
    parcel.put(own.mark);
    parcel.put(own.example);
    parcel.put(own.line);
  }
  parcel = peers_.first(std::move(parcel));
  DecimalChoice earlier;
  if (parcel.has_more() && parcel.take<int>() < peers_.rank()) {
    earlier = {parcel.take<char>(), parcel.take<std::string>(), parcel.take<std::int64_t>()};
  }
  const bool has_misread = earlier.mark != 0 && earlier != own &&
                           (fault_ || (own.mark != 0 && own.mark != earlier.mark));
  const bool was_misled = earlier_mark_.mark != 0 && earlier_mark_ != earlier;
  if (has_misread || was_misled) {
    earlier_mark_ = earlier;
  }
  return has_misread || was_misled;
}

/// Leaves the warnings about the header to rank 0, and the one about notes to the first rank.
void TableParts::drop_repeated_warnings() {
  if (!peers_.is_root()) {
    std::erase_if(warnings_, [this](const Sighting& one) { return one.line < file_.first_line(); });
  }
  const std::int64_t line = table_->line_of_notes();
  if (peers_.least(line > 0 ? line : no_line) < line) {
    warnings_.erase(std::ranges::find(warnings_, line, &Sighting::line));
  }
}

void TableParts::refuse(std::int64_t line, std::string_view cause) {
  if (!fault_ || line <= fault_->line) {
    fault_ = {line, locate(file_.name(), line).append(cause)};
  }
}

void TableParts::report() {
  const std::int64_t last_line =
      std::max(peers_.least(fault_ ? fault_->line : no_line), table_->sample()[0].line);
  NameList texts;
  for (const auto& [line, text] : std::exchange(warnings_, {})) {
    if (line <= last_line) {
      texts.push_back(text);
    }
  }
  const Delivery to_root(peers_, texts.size(), [](std::size_t /*warning*/) { return 0; });
  texts = to_root.send(std::move(texts));
  for (EntityIndex at = 0; at < texts.size(); ++at) {
    warn(options_, std::string(texts.name(at)));
  }
  if (fault_) {
    throw LineError(fault_->text, fault_->line);
  }
  peers_.check();
}

void TableParts::finish() {
  report();
  table_->finish();
  peers_.check();
  if (!peers_.is_root()) {
    warnings_.clear();
  }
  report();
}

}  // namespace kinplace::detail
