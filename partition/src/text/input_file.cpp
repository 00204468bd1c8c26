#include "partition/text/input_file.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <fmt/format.h>
#include <iconv.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/descriptor.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {
namespace {

namespace io = boost::iostreams;

constexpr std::size_t piece_size = std::size_t{1} << 16;

[[noreturn]] void refuse_input(std::string_view name, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", name, cause));
}

/// The bytes of a file as they are stored. Its start is kept, because a pipe cannot be rewound.
struct StoredBytes : io::source {
  std::string name;
  std::shared_ptr<std::FILE> file;
  std::string start{};
  std::size_t position = 0;

  /// Reads up to `size` bytes. Returns their count, or -1 for none as Boost.Iostreams requires.
  std::streamsize read(char* to, std::streamsize size) {
    std::size_t count = position < start.size() ? start.copy(to, size, position) : 0;
    count += file ? std::fread(to + count, 1, size - count, file.get()) : 0;
    if (file && std::ferror(file.get()) != 0) {
      refuse_input(name, last_system_error());
    }
    position += count;
    return count == 0 ? -1 : static_cast<std::streamsize>(count);
  }

  /// Keeps the first `size` bytes in `start`, and reads from the beginning again.
  void keep_start(std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(std::max<std::streamsize>(read(bytes.data(), std::ssize(bytes)), 0));
    start = std::move(bytes);
    position = 0;
  }
};

/// Fills `buffer` through `filter`, looping because a read stops at the end of each gzip member.
template <class Filter>
std::size_t fill(Filter& filter, StoredBytes& stored, std::span<char> buffer) {
  std::streamsize total = 0;
  for (std::streamsize count = 0; count >= 0 && total < std::ssize(buffer);
       total += std::max(count, 0L)) {
    count = filter.read(stored, &buffer[total], std::ssize(buffer) - total);
  }
  return total;
}

/// Tells whether the kept start of a compressed file alone expands beyond max_decompressed.
template <class Filter>
bool starts_as_bomb(const StoredBytes& stored) {
  StoredBytes start{{}, stored.name, nullptr, stored.start};
  Filter filter;
  std::string sink(piece_size, '\0');
  try {
    for (std::size_t made = 0;
         max_decompressed.allows(static_cast<double>(made), static_cast<double>(start.position));
         made += piece_size) {
      if (fill(filter, start, sink) < piece_size) {
        return false;
      }
    }
  } catch (const std::ios_base::failure&) {
    return false;  // the kept bytes have run out
  }
  return true;
}

/// Returns a reader that decompresses up to max_decompressed. A parser would use many times that
/// much memory first, so data that expands unusually fast gets a trial run that stores nothing.
template <class Filter>
auto decompressing(StoredBytes stored, std::string_view format) {
  stored.keep_start(8 * piece_size);
  return [stored, format, filter = Filter(), made = 0.0,
          is_tried = false](std::span<char> buffer) mutable -> std::size_t {
    std::size_t count = 0;
    try {
      count = fill(filter, stored, buffer);
    } catch (const std::ios_base::failure&) {
      refuse_input(
          stored.name,
          fmt::format("its {} data is damaged or cut short; copy or compress it again", format));
    }
    made += static_cast<double>(count);
    const auto used = static_cast<double>(stored.position);
    const bool needs_trial =
        !GrowthLimit{256 << 10, 50}.allows(made, used) && !std::exchange(is_tried, true);
    if (!max_decompressed.allows(made, used) || (needs_trial && starts_as_bomb<Filter>(stored))) {
      refuse_input(stored.name,
                   fmt::format("it decompresses to {}; if that is meant, decompress it first",
                               past(max_decompressed)));
    }
    return count;
  };
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, const ReadOptions& options)
    : path_(path), name_(path == "-" ? "standard input" : printable(path.native())) {
  if (options.on_input) {
    options.on_input(path);
  }
  std::FILE* file =
      path == "-" ? ::fdopen(::dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "re");
  if (file == nullptr) {
    refuse_input(name_, last_system_error());
  }
  StoredBytes stored{{}, name_, {file, [](std::FILE* open) { std::fclose(open); }}};
  stored.keep_start(5);
  if (stored.start.starts_with("\x1F\x8B")) {
    read_stored_ = decompressing<io::gzip_decompressor>(stored, "gzip");
  } else if (stored.start == "\xFD\x37zXZ") {
    read_stored_ = decompressing<io::lzma_decompressor>(stored, "xz");
  } else {
    std::error_code error;
    const std::uintmax_t size =
        std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
    known_size_ = error ? 0 : static_cast<std::int64_t>(size);
    read_stored_ = [stored](std::span<char> buffer) mutable -> std::size_t {
      return std::max<std::streamsize>(stored.read(buffer.data(), std::ssize(buffer)), 0);
    };
  }
  set_encoding(options.encoding);
}

InputFile::InputFile(Source source)
    : name_(std::move(source.name)),
      known_size_(source.size),
      read_stored_(std::move(source.read)),
      line_(source.first_line) {
  set_encoding(source.encoding);
}

void InputFile::set_encoding(const std::string& encoding) {
  if (!encoding_.empty() || encoding.empty()) {
    return;
  }
  encoding_ = encoding;
  if (encoding == "bytes") {
    return;
  }
  // A suffix such as //IGNORE would make iconv drop what it cannot convert.
  iconv_t converter = ::iconv_open("UTF-8", encoding.substr(0, encoding.find('/')).c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format("{} is no encoding; 'iconv -l' lists those that --encoding takes",
                                 in_quotes(encoding)));
  }
  converter_ = {converter, ::iconv_close};
  stored_ = std::exchange(ready_, {});
  convert();
}

void InputFile::refill() {
  const std::size_t kept = stored_.size();
  stored_.resize(kept + piece_size);
  const std::size_t count = read_stored_(std::span(stored_).subspan(kept));
  stored_.resize(kept + count);
  has_ended_ = count < piece_size;
  delivered_ = 0;
  convert();
}

void InputFile::convert() {
  bool is_valid = true;
  if (!converter_ || (encoding_ == "UTF-8" && is_ascii(stored_))) {
    std::swap(ready_, stored_);
    stored_.clear();
  } else {
    ready_.resize(4 * stored_.size() + 16);
    char* from = stored_.data();
    char* to = ready_.data();
    std::size_t left = stored_.size();
    std::size_t room = ready_.size();
    ::iconv(converter_.get(), &from, &left, &to, &room);
    is_valid = left == 0 || (errno == EINVAL && !has_ended_);
    if (has_ended_) {
      ::iconv(converter_.get(), nullptr, nullptr, &to, &room);
    }
    ready_.resize(ready_.size() - room);
    stored_.erase(0, stored_.size() - left);
  }
  if (converter_) {
    const std::int64_t feeds = count_line_feeds(ready_);
    line_ += feeds > 0 ? feeds : std::ranges::count(ready_, '\r');
  }
  if (!is_valid) {
    refuse_line(name_, line_,
                fmt::format("this line is not {} text; name the file's encoding, as in --encoding "
                            "cp1252 or --encoding utf-16, or save it as UTF-8",
                            printable(encoding_)));
  }
}

std::string_view InputFile::start() {
  if (ready_.empty() && !has_ended_) {
    refill();
  }
  return ready_;
}

std::size_t InputFile::read(std::span<char> buffer) {
  std::size_t total = 0;
  while (true) {
    const std::size_t count = ready_.copy(buffer.data() + total, buffer.size() - total, delivered_);
    delivered_ += count;
    total += count;
    if (total == buffer.size() || has_ended_) {
      return total;
    }
    refill();
  }
}

InputFile open_own_format(const std::filesystem::path& path, std::string_view own_header,
                          ReadOptions& options) {
  InputFile file(path, {.on_input = options.on_input});
  const std::string_view lines = file.start().substr(0, file.start().rfind('\n') + 1);
  // Our own files are read unconverted, since an id may be a file name that is not UTF-8.
  if (lines.starts_with(own_header) && (options.encoding.empty() || is_utf8(lines))) {
    options.encoding = "bytes";
    options.decimal = DecimalMark::unknown;
  }
  file.set_encoding(options.encoding);
  return file;
}

bool is_named_compressed(const std::filesystem::path& path) {
  return is_among(lower_case(path.extension().native()), ".gz .xz");
}

std::string format_extension(const std::filesystem::path& path) {
  return lower_case((is_named_compressed(path) ? path.stem() : path).extension().native());
}

}  // namespace kinplace::detail
