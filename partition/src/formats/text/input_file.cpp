#include "formats/text/input_file.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <lzma.h>
#include <sys/stat.h>
#include <zlib.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "formats/text/descriptor.hpp"
#include "formats/text/limit_checks.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {

class InputFile::Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Reads at least a byte into `buffer`, which is not empty, or none at the end.
  virtual std::size_t read_some(std::span<char> buffer) = 0;

  std::size_t read(std::span<char> buffer) {
    std::size_t total = 0;
    for (std::size_t count = 1; count > 0 && total < buffer.size(); total += count) {
      count = read_some(buffer.subspan(total));
    }
    return total;
  }
};

namespace {

using namespace std::string_view_literals;

constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::string_view xz_magic = "\xFD\x37zXZ\0"sv;

int open_for_reading(const std::filesystem::path& path) {
  return path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

/// Moves the first bytes of `ahead` to `buffer`, and returns how many.
std::size_t take_ahead(std::string& ahead, std::span<char> buffer) {
  const std::size_t count = ahead.copy(buffer.data(), buffer.size());
  ahead.erase(0, count);
  return count;
}

/// The bytes as they are stored. The first few are read ahead, since a pipe cannot be rewound.
class StoredSource final : public InputFile::Source {
 public:
  StoredSource(const std::filesystem::path& path, std::string name)
      : name_(std::move(name)), descriptor_(open_for_reading(path)) {
    if (!descriptor_.is_open()) {
      fail(last_system_error());
    }
    read_ahead(xz_magic.size());
  }

  /// A file that holds only `bytes`.
  explicit StoredSource(std::string bytes) : ahead_(std::move(bytes)), ended_(true) {}

  /// Keeps the first `size` bytes, which will still be read. It must not follow a read.
  const std::string& read_ahead(std::size_t size) {
    std::string start(size, '\0');
    start.resize(read(start));
    taken_ = 0;
    return ahead_ = std::move(start);
  }

  std::size_t read_some(std::span<char> buffer) override {
    if (taken_ < ahead_.size()) {
      const std::size_t count = ahead_.copy(buffer.data(), buffer.size(), taken_);
      taken_ += count;
      return count;
    }
    while (!ended_) {
      const ssize_t count = ::read(descriptor_.get(), buffer.data(), buffer.size());
      if (count > 0) {
        return static_cast<std::size_t>(count);
      }
      if (count < 0 && errno != EINTR) {
        fail(last_system_error());
      }
      ended_ = count == 0;
    }
    return 0;
  }

  [[nodiscard]] bool starts_with(std::string_view magic) const { return ahead_.starts_with(magic); }

  [[nodiscard]] std::int64_t size() const {
    struct stat status{};
    return ::fstat(descriptor_.get(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("cannot read {}: {}", name_, cause));
  }

 private:
  std::string name_;
  Descriptor descriptor_;
  std::string ahead_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

/// What the two decompressors share: zlib and liblzma name their stream's fields alike.
template <class Stream>
class CompressedSource : public InputFile::Source {
 public:
  /// The stored bytes that it has used so far.
  [[nodiscard]] double consumed() const { return fed_ - stream_.avail_in; }

 protected:
  explicit CompressedSource(std::unique_ptr<StoredSource> stored) : stored_(std::move(stored)) {}

  /// Gives the stream input if it has none. False at the end of the file.
  bool feed() {
    if (stream_.avail_in == 0) {
      stream_.next_in = reinterpret_cast<std::uint8_t*>(input_.data());
      stream_.avail_in = static_cast<unsigned>(stored_->read_some(input_));
      fed_ += stream_.avail_in;
    }
    return stream_.avail_in > 0;
  }

  /// Returns the room that the stream now has.
  unsigned set_output(std::span<char> buffer) {
    const auto room = static_cast<unsigned>(std::min<std::size_t>(buffer.size(), 1U << 30));
    stream_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    stream_.avail_out = room;
    return room;
  }

  [[noreturn]] void fail(std::string_view format, bool is_cut_short) const {
    stored_->fail(fmt::format("its {} data is {}; copy or compress it again", format,
                              is_cut_short ? "cut short" : "damaged"));
  }

  Stream& stream() { return stream_; }

 private:
  Stream stream_{};
  double fed_ = 0;
  std::unique_ptr<StoredSource> stored_;
  std::vector<char> input_ = std::vector<char>(std::size_t{1} << 16);
};

class GzipSource final : public CompressedSource<z_stream> {
 public:
  explicit GzipSource(std::unique_ptr<StoredSource> stored) : CompressedSource(std::move(stored)) {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream(), MAX_WBITS + with_gzip_header) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipSource() override { inflateEnd(&stream()); }

  std::size_t read_some(std::span<char> buffer) override {
    const unsigned room = set_output(buffer);
    while (stream().avail_out == room && (feed() || inside_member_)) {
      const int status = inflate(&stream(), Z_NO_FLUSH);
      inside_member_ = status != Z_STREAM_END;
      if (status == Z_STREAM_END) {
        inflateReset(&stream());  // bgzip and cat put several members in one file
      } else if (status != Z_OK) {
        fail("gzip", status == Z_BUF_ERROR);
      }
    }
    return room - stream().avail_out;
  }

 private:
  bool inside_member_ = true;
};

class XzSource final : public CompressedSource<lzma_stream> {
 public:
  explicit XzSource(std::unique_ptr<StoredSource> stored) : CompressedSource(std::move(stored)) {
    if (lzma_stream_decoder(&stream(), std::numeric_limits<std::uint64_t>::max(),
                            LZMA_CONCATENATED) != LZMA_OK) {
      throw std::bad_alloc();
    }
  }
  ~XzSource() override { lzma_end(&stream()); }

  std::size_t read_some(std::span<char> buffer) override {
    const unsigned room = set_output(buffer);
    while (stream().avail_out == room && !ended_) {
      const lzma_ret status = lzma_code(&stream(), feed() ? LZMA_RUN : LZMA_FINISH);
      ended_ = status == LZMA_STREAM_END;
      if (status == LZMA_MEM_ERROR) {
        throw std::bad_alloc();
      }
      if (status != LZMA_OK && !ended_) {
        fail("xz", status == LZMA_BUF_ERROR);
      }
    }
    return room - stream().avail_out;
  }

 private:
  bool ended_ = false;
};

/// Decompresses up to max_decompressed. A reader would spend many times that much memory before it
/// got there, so where the data grows suspiciously, a trial run first looks at how it goes on.
template <class Format>
class BoundedSource final : public InputFile::Source {
 public:
  BoundedSource(std::unique_ptr<StoredSource> stored, std::string name)
      : name_(std::move(name)),
        start_(stored->read_ahead(trial_size)),
        source_(std::move(stored)) {}

  std::size_t read_some(std::span<char> buffer) override {
    const std::size_t count = source_.read_some(buffer);
    produced_ += static_cast<double>(count);
    if (!max_decompressed.allows(produced_, source_.consumed()) ||
        (!start_.empty() && !usual.allows(produced_, source_.consumed()) && fails_trial())) {
      throw InputError(
          fmt::format("cannot read {}: it decompresses to {}; if that is meant, "
                      "decompress it first",
                      name_, past(max_decompressed)));
    }
    return count;
  }

 private:
  static constexpr GrowthLimit usual{256 << 10, 50};
  static constexpr std::size_t trial_size = std::size_t{1} << 19;

  bool fails_trial() {
    Format trial(std::make_unique<StoredSource>(std::exchange(start_, {})));
    std::vector<char> sink(std::size_t{1} << 16);
    double produced = 0;
    try {
      for (std::size_t count = 1;
           count > 0 && max_decompressed.allows(produced, trial.consumed());) {
        count = trial.read_some(sink);
        produced += static_cast<double>(count);
      }
    } catch (const InputError&) {
      return false;  // the start has run out
    }
    return !max_decompressed.allows(produced, trial.consumed());
  }

  std::string name_;
  /// Empty after the trial.
  std::string start_;
  Format source_;
  double produced_ = 0;
};

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), name_(path == "-" ? "standard input" : printable(path.native())) {
  auto stored = std::make_unique<StoredSource>(path, name_);
  if (stored->starts_with(gzip_magic)) {
    source_ = std::make_unique<BoundedSource<GzipSource>>(std::move(stored), name_);
  } else if (stored->starts_with(xz_magic)) {
    source_ = std::make_unique<BoundedSource<XzSource>>(std::move(stored), name_);
  } else {
    known_size_ = stored->size();
    source_ = std::move(stored);
  }
}

InputFile::InputFile(InputFile&& other) noexcept = default;
InputFile& InputFile::operator=(InputFile&& other) noexcept = default;
InputFile::~InputFile() = default;

std::string_view InputFile::start() {
  if (ahead_.empty()) {
    ahead_.resize(std::size_t{1} << 16);
    ahead_.resize(source_->read(ahead_));
  }
  return ahead_;
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t count = take_ahead(ahead_, buffer);
  return count + source_->read(buffer.subspan(count));
}

bool is_named_compressed(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  return extension == ".gz" || extension == ".xz";
}

std::string format_extension(const std::filesystem::path& path) {
  return lower_case((is_named_compressed(path) ? path.stem() : path).extension().native());
}

}  // namespace kinplace::detail
