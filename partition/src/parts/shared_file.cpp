#include "partition/parts/shared_file.hpp"

#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

#include "partition/parts/delivery.hpp"
#include "partition/tables/record_splitter.hpp"
#include "partition/text/input_limits.hpp"
#include "parts/byte_range.hpp"
#include "parts/line_ends.hpp"

namespace kinplace::detail {
namespace {

/// Returns the size from which all ranks read a hierarchy file.
std::int64_t split_size() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the library never changes the environment
  const char* chosen = std::getenv("KINPLACE_SPLIT_BYTES");
  return parse_whole_number(chosen == nullptr ? "" : chosen).value_or(10 << 20);
}

/// Tells whether text in this encoding has the same bytes as the file.
bool is_unconverted(const std::string& encoding) {
  return encoding.empty() || encoding == "bytes" || lower_case(encoding) == "utf-8";
}

/// Returns the size, inode and time of a regular file, which hosts that share it agree on.
std::array<std::int64_t, 4> identity_of(const Descriptor& file) {
  struct stat status{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {};
  }
  return {status.st_size, static_cast<std::int64_t>(status.st_ino), status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

/// Returns the size of the whole records at the start of `text`.
std::size_t size_of_records(std::string_view text, char delimiter) {
  const std::string_view lines = text.substr(0, size_through_last(text));
  if (delimiter == 0) {
    return lines.size();
  }
  std::size_t size = 0;
  RecordSplitter(delimiter).follow_quotes(lines, false, [&](std::string_view outside) {
    const std::size_t through = outside.find_last_of("\n\r") + 1;
    size = through > 0 ? outside.data() + through - lines.data() : size;
  });
  return size;
}

/// Tells whether a reader will refuse a row that starts with `text` for its length.
bool is_endless(std::string_view text, char delimiter) {
  const std::size_t start = delimiter == 0 ? text.find_last_of(" \t") + 1 : 0;
  return text.size() - start > max_line_size + max_line_size / 2;
}

}  // namespace

SharedFile::SharedFile(const Peers& peers, const std::function<InputFile()>& open) : peers_(peers) {
  Parcel about;
  if (peers.is_root()) {
    file_ = open();
    const bool is_plain = is_unconverted(file_->encoding());
    about.put(file_->name());
    about.put(is_plain ? file_->encoding() : "bytes");
    about.put(is_plain && file_->known_size() > 0 && file_->path() != "-" ? file_->path().native()
                                                                          : "");
  }
  about = peers.first(std::move(about));
  name_ = about.take_text();
  encoding_ = about.take_text();
  path_ = about.take_text();
}

SharedFile::SharedFile(InputFile file)
    : SharedFile(Peers::alone(), [&file] { return std::move(file); }) {}

bool SharedFile::read_more() {
  constexpr std::size_t step = std::size_t{1} << 16;
  const std::size_t size = kept_.size();
  std::size_t count = 0;
  if (file_) {
    kept_.resize(size + step);
    try {
      count = file_->read(std::span(kept_).subspan(size));
    } catch (const InputError&) {
      error_ = std::current_exception();
    }
    kept_.resize(size + count);
  }
  if (count < step) {
    file_.reset();
  }
  return count > 0;
}

bool SharedFile::is_small() {
  std::int64_t size = 0;
  if (peers_.is_root()) {
    size = file_->known_size();
    for (const bool is_stream = size == 0; is_stream && size <= split_size() && read_more();) {
      size = std::ssize(kept_);
    }
  }
  return peers_.any(peers_.is_root() && size <= split_size());
}

InputFile SharedFile::open_start() {
  if (peers_.is_alone()) {
    return std::move(*file_);
  }
  const auto read = [this, done = std::size_t{0}](std::span<char> buffer) mutable {
    while (!is_split_ && kept_.size() < done + buffer.size() && read_more()) {
    }
    const std::size_t count = (is_split_ ? start_ : kept_).copy(buffer.data(), buffer.size(), done);
    if (count < buffer.size() && error_) {
      std::rethrow_exception(error_);
    }
    done += count;
    start_size_ = std::max(start_size_, done);
    return count;
  };
  return InputFile(InputFile::Source{name_, read, encoding_, file_ ? file_->known_size() : 0});
}

void SharedFile::split(RowsStart start) {
  start = peers_.all(start)[0];
  start_ = *peers_.first(std::optional(kept_.substr(0, start_size_)));
  is_split_ = true;
  if (const std::int64_t size = open_everywhere(); size > 0 && size >= start.offset) {
    ByteRange range{descriptor_.get(), name_, start.offset, size};
    first_line_ = take_own_rows(peers_, start, range);
    begin_ = range.begin;
    end_ = range.end;
  } else {
    descriptor_.close();
    deal_pieces(start);
  }
  file_.reset();
  kept_ = std::string();
  error_ = nullptr;
}

std::int64_t SharedFile::open_everywhere() {
  std::error_code error;
  // On another rank the name may be a pipe or a device, which must not be disturbed.
  if (std::filesystem::is_regular_file(path_, error)) {
    descriptor_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  }
  const auto identities = peers_.all(identity_of(descriptor_));
  return std::ranges::count(identities, identities[0]) == peers_.size() ? identities[0][0] : 0;
}

std::string SharedFile::cut_piece(char delimiter) {
  for (std::size_t wanted = std::clamp<std::int64_t>(split_size() / 32, 32, 1 << 20);;
       wanted *= 2) {
    while (kept_.size() <= wanted && read_more()) {
    }
    const std::string_view text = std::string_view(kept_).substr(0, wanted);
    const bool is_rest = text.size() == kept_.size();
    const std::size_t size = is_rest && !error_ ? text.size() : size_of_records(text, delimiter);
    if (size > 0 || is_rest) {
      std::string piece(text.substr(0, size));
      kept_.erase(0, size);
      return piece;
    }
    if (is_endless(text, delimiter)) {
      file_.reset();
      return std::exchange(kept_, {});
    }
  }
}

void SharedFile::deal_pieces(RowsStart start) {
  constexpr int pieces_in_a_round = 8;
  kept_.erase(0, start.offset);
  std::int64_t dealt = 0;
  for (std::int64_t count = pieces_in_a_round; count == pieces_in_a_round; dealt += count) {
    NameList round;
    for (std::string piece; peers_.is_root() && round.size() < pieces_in_a_round &&
                            !(piece = cut_piece(start.delimiter)).empty();) {
      round.push_back(piece);
    }
    count = peers_.most(round.size());
    const auto next_rank = [&](std::int64_t at) {
      return static_cast<int>((dealt + at) % peers_.size());
    };
    round = Delivery(peers_, round.size(), next_rank).send(std::move(round));
    for (EntityIndex at = 0; at < round.size(); ++at) {
      pieces_.push_back(round.name(at));
    }
  }
  collect_pieces(dealt);
  std::int64_t lines = 0;
  for (EntityIndex at = 0; at < pieces_.size(); ++at) {
    lines += count_line_ends(pieces_.name(at));
  }
  first_line_ = start.line + peers_.firsts(lines)[peers_.rank()];
  pass_error_on();
}

void SharedFile::collect_pieces(std::int64_t count) {
  std::vector<std::int64_t> numbers;
  for (std::int64_t number = peers_.rank(); number < count; number += peers_.size()) {
    numbers.push_back(number);
  }
  const Firsts firsts = even_firsts(count, peers_.size());
  const Delivery delivery(peers_, numbers.size(),
                          [&](std::size_t at) { return block_of(firsts, numbers[at]); });
  pieces_ = delivery.send(std::move(pieces_));
  numbers = delivery.send(std::move(numbers));
  piece_order_.resize(numbers.size());
  for (EntityIndex at = 0; at < pieces_.size(); ++at) {
    piece_order_[numbers[at] - firsts[peers_.rank()]] = at;
  }
}

void SharedFile::pass_error_on() {
  std::optional<std::string> message;
  try {
    if (error_) {
      std::rethrow_exception(error_);
    }
  } catch (const InputError& error) {
    message = error.what();
  }
  message = peers_.first(message);
  last_error_ = peers_.rank() + 1 == peers_.size() ? message.value_or("") : "";
}

InputFile SharedFile::open_part() const {
  InputFile::Source source{.name = name_,
                           .encoding = encoding_.empty() ? "UTF-8" : encoding_,
                           .size = end_ - begin_ + std::ssize(pieces_.arena),
                           .first_line = first_line_};
  if (descriptor_.is_open()) {
    source.read = [range = ByteRange{descriptor_.get(), name_, begin_, end_}](
                      std::span<char> buffer) mutable { return range.take(buffer); };
    return InputFile(std::move(source));
  }
  source.read = [this, next = std::size_t{0},
                 rest = std::string_view()](std::span<char> buffer) mutable {
    std::size_t total = 0;
    while (total < buffer.size() && (!rest.empty() || next < piece_order_.size())) {
      rest = rest.empty() ? pieces_.name(piece_order_[next++]) : rest;
      const std::size_t count = rest.copy(&buffer[total], buffer.size() - total);
      rest.remove_prefix(count);
      total += count;
    }
    if (total < buffer.size() && !last_error_.empty()) {
      throw InputError(last_error_);
    }
    return total;
  };
  return InputFile(std::move(source));
}

void SharedFile::close() {
  std::exchange(pieces_, {});  // frees the memory, which assigning would keep
  piece_order_.clear();
}

}  // namespace kinplace::detail
