#include "jobs/journal_file.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/messages.hpp"

namespace kinplace::app {

JournalFile::JournalFile(const std::filesystem::path& path) : name_(printable(path.native())) {
  std::error_code error;
  if (path == "-" || is_named_compressed(path) ||
      (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error))) {
    throw InputError(name_ + ": a journal must be a plain, uncompressed file; name another one");
  }
  file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_.is_open()) {
    throw InputError(fmt::format("cannot write the journal {}: {}", name_, last_system_error()));
  }
  lock();
  InputFile text(path);
  const std::int64_t size = text.known_size();
  earlier_ = read_journal(std::move(text));
  if (size == 0 && earlier_.sound_size > 0) {
    throw InputError(name_ + ": the journal is compressed; unpack it first");
  }
  if (::ftruncate(file_.get(), static_cast<off_t>(earlier_.sound_size)) != 0) {
    fail();
  }
  if (earlier_.sound_size == 0) {
    append(journal_header);
  }
  ::flock(file_.get(), LOCK_SH | LOCK_NB);  // still bars other runs, but lets our keepers lock too
}

// Waits up to 5 s for the lock, since the ranks and jobs of a killed run take a moment to end.
void JournalFile::lock() {
  constexpr int tries = 250;
  for (int tried = 1; ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0; ++tried) {
    if (errno != EWOULDBLOCK && errno != EINTR) {
      lock_warning_ =
          fmt::format("{}: the journal cannot be locked ({}); make sure that no other run uses it",
                      name_, last_system_error());
      return;
    }
    if (tried == tries) {
      throw InputError(name_ + ": another run is using the journal; wait for it, or end it");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void JournalFile::append(std::string_view bytes) {
  is_synced_ = false;
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      fail();
    }
    bytes.remove_prefix(written < 0 ? 0 : written);
  }
}

void JournalFile::add(const JournalEntry& entry) {
  // Encode the first character if a spreadsheet would take it to start a formula or a quoted cell.
  const auto field = [](std::string_view text) {
    const std::size_t first = std::min<std::size_t>(text.size(), 1);
    return percent_encoded(text.substr(0, first), "=+-@\" ") + percent_encoded(text.substr(first));
  };
  append(fmt::format("{}\t{}\t{}\t{}\t{:.6f}\t{:.6f}\t{}\n", field(entry.id),
                     std::array{"succeeded", "failed", "restarted"}[static_cast<int>(entry.event)],
                     field(entry.node), field(entry.host), entry.seconds, entry.weight,
                     entry.command));
}

void JournalFile::sync() {
  if (!std::exchange(is_synced_, true) && ::fdatasync(file_.get()) != 0) {
    fail();
  }
}

void JournalFile::fail() const {
  throw OutputError(fmt::format("writing the journal {} failed: {}; mend that, and resume", name_,
                                last_system_error()));
}

std::string percent_encoded(std::string_view text, std::string_view more) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte == 0x7F || letter == '%' || more.find(letter) != std::string::npos) {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += letter;
    }
  }
  return encoded;
}

}  // namespace kinplace::app
