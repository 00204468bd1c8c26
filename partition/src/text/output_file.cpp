#include "partition/text/output_file.hpp"

#include <optional>
#include <random>
#include <tuple>

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/input_file.hpp"
#include "partition/text/messages.hpp"

namespace kinplace {
namespace detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", printable(path.native()), cause));
}

/// The destination of an output path, after symbolic links are followed.
struct Target {
  fs::path path;
  /// The descriptor, if the path names one that this process has open, as /dev/stdout does.
  std::optional<int> descriptor{};
  bool is_replaceable = true;
};

/// Follows links one at a time, because the last may lead to a file that is yet to be made.
Target follow_links(const fs::path& path) {
  std::error_code error;
  fs::path at = fs::absolute(path, error);
  constexpr int most_links = 40;
  for (int link = 0; link < most_links && fs::is_symlink(at, error); ++link) {
    const auto number = parse_whole_number(at.filename().native());
    if (number && fs::equivalent(at.parent_path(), "/proc/self/fd", error)) {
      return {.path = at, .descriptor = static_cast<int>(*number), .is_replaceable = false};
    }
    at = at.parent_path() / fs::read_symlink(at, error);
  }
  return {.path = at};
}

/// Resolves `path`, and refuses it if it can be seen to be unwritable without opening it.
Target find_target(const fs::path& path) {
  if (path.empty()) {
    throw InputError("the output path is empty");
  }
  Target target = follow_links(path);
  if (target.descriptor) {
    if ((::fcntl(*target.descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
      refuse(path, "it is open for reading only");
    }
    return target;
  }
  std::error_code error;
  const fs::file_status status = fs::status(target.path, error);
  if (fs::is_directory(status) || !target.path.has_filename()) {
    refuse(path, "it is a folder; name a file in it");
  }
  if (status.type() == fs::file_type::not_found) {
    return target;
  }
  if (::access(target.path.c_str(), W_OK) != 0) {
    refuse(path, last_system_error());
  }
  target.is_replaceable = fs::is_regular_file(status);
  return target;
}

std::string path_of(const Descriptor& descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor.get());
}

/// Copies the owner and mode if it can. Some file systems have no modes; only root may chown.
void copy_owner_and_mode(const fs::path& older, int descriptor) {
  struct stat status{};
  if (::stat(older.c_str(), &status) == 0) {
    std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
    std::ignore = ::fchmod(descriptor, status.st_mode & 0777);
    std::ignore = ::fchown(descriptor, status.st_uid, static_cast<gid_t>(-1));
  }
}

constexpr std::string_view temporary_suffix = ".tmp";
constexpr std::size_t temporary_digits = 8;

std::string temporary_prefix(const fs::path& target) {
  return fmt::format(".{}.", target.filename().native().substr(0, 128));
}

void remove_temporaries(const fs::path& target) {
  const std::string prefix = temporary_prefix(target);
  const std::size_t end = prefix.size() + temporary_digits;
  std::error_code error;
  for (fs::directory_iterator at(target.parent_path(), error); at != fs::directory_iterator();
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.starts_with(prefix) &&
        name.find_first_not_of("0123456789abcdef", prefix.size()) == end &&
        name.substr(end) == temporary_suffix) {
      ::unlink(at->path().c_str());
    }
  }
}

}  // namespace

struct OutputFile::Compressor {
  explicit Compressor(const fs::path& path) {
    namespace io = boost::iostreams;
    if (lower_case(path.extension().native()) == ".gz") {
      stream.push(io::gzip_compressor());
    } else {
      constexpr std::uint32_t quick_level = 2;
      stream.push(io::lzma_compressor(quick_level));
    }
    stream.push(io::back_inserter(output));
  }

  std::string output;
  boost::iostreams::filtering_ostreambuf stream;
};

OutputFile::OutputFile(const fs::path& path)
    : name_(printable(path.native())),
      compressor_(is_named_compressed(path) ? std::make_unique<Compressor>(path) : nullptr) {
  constexpr std::string_view foreign_formats =
      ".parquet .pq .feather .arrow .orc .avro .h5 .hdf5 .hdf .nc .npz .mat .pkl .pickle .rds "
      ".rdata "
      ".xlsx .xls .xlsm .ods .sqlite .db .yaml .yml .toml .jsonl .pdf .png .svg .zip .tar .tgz .7z "
      ".bz2 .zst .lz4";
  if (const std::string extension = format_extension(path); is_among(extension, foreign_formats)) {
    refuse(path, fmt::format("{} is no output format of Kinplace; name the file for what it holds, "
                             "such as *.csv",
                             extension));
  }
  const Target target = find_target(path);
  target_ = target.path;
  if (target.is_replaceable) {
    create_temporary();
  } else if (target.descriptor) {
    // Reopening the file would lose the offset that the descriptor shares with the shell.
    descriptor_ = Descriptor(::fcntl(*target.descriptor, F_DUPFD_CLOEXEC, 0));
  } else {
    descriptor_ = Descriptor(::open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (!descriptor_.is_open()) {
    refuse(path, errno == ENOENT ? "its folder does not exist" : last_system_error());
  }
  if (target.is_replaceable) {
    copy_owner_and_mode(target_, descriptor_.get());
  }
}

OutputFile::OutputFile(const fs::path& path, Shared)
    : name_(printable(path.native())), is_shared_(true) {
  const Target target = find_target(path);
  if (!target.is_replaceable) {
    refuse(path, "it is no regular file");
  }
  target_ = target.path;
  remove_temporaries(target_);
  create_named_temporary();
  if (!descriptor_.is_open()) {
    refuse(path, errno == ENOENT ? "its folder does not exist" : last_system_error());
  }
  copy_owner_and_mode(target_, descriptor_.get());
}

void OutputFile::create_temporary() {
  constexpr int flags = O_WRONLY | O_CLOEXEC | O_TMPFILE;
  descriptor_ = Descriptor(::open(target_.parent_path().c_str(), flags, 0666));
  is_unnamed_ = descriptor_.is_open() && ::access(path_of(descriptor_).c_str(), F_OK) == 0;
  if (!is_unnamed_) {
    create_named_temporary();
  }
}

void OutputFile::create_named_temporary() {
  // Unlike mkstemp, open leaves the mode of a new file to the umask.
  name_temporary([&](const char* name) {
    descriptor_ = Descriptor(::open(name, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666));
    return descriptor_.is_open();
  });
}

void OutputFile::name_temporary(const std::function<bool(const char*)>& create) {
  std::random_device random;
  do {
    fs::path name =
        target_.parent_path() / fmt::format("{}{:0{}x}{}", temporary_prefix(target_), random(),
                                            temporary_digits, temporary_suffix);
    if (create(name.c_str())) {
      temporary_ = std::move(name);
    }
  } while (temporary_.empty() && errno == EEXIST);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
  }
}

std::string OutputFile::shared_path() const {
  if (compressor_) {
    return "";
  }
  return is_unnamed_ ? fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_.get())
                     : temporary_.native();
}

void OutputFile::write(std::string_view bytes) {
  if (compressor_) {
    compressor_->stream.sputn(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    store(std::exchange(compressor_->output, {}));
  } else {
    store(bytes);
  }
}

void OutputFile::store(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (compressor_) {
    compressor_->stream.pop();
    store(compressor_->output);
  }
  if (is_unnamed_) {
    name_temporary([from = path_of(descriptor_)](const char* name) {
      return ::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if ((is_unnamed_ && temporary_.empty()) || !descriptor_.close()) {
    fail();
  }
  if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail();
  }
  temporary_.clear();
  if (is_shared_) {  // best effort, as some file systems cannot sync a folder
    ::fsync(Descriptor(::open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
  }
}

void OutputFile::fail() const {
  throw OutputError(fmt::format("writing {} failed: {}", name_, last_system_error()));
}

}  // namespace detail

void detail::require_writable(const std::filesystem::path& path) {
  // Opening a pipe would wait for its reader, and closing it would end that reader's input.
  if (detail::find_target(path).is_replaceable) {
    const detail::OutputFile trial(path);
  }
}

}  // namespace kinplace
