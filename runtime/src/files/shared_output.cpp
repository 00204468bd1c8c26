#include "runtime/shared_output.hpp"

#include <array>
#include <ranges>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/messages.hpp"
#include "runtime/rank_peers.hpp"

namespace kinplace::detail {
namespace {

/// Identifies a regular file on one host, or returns zeros.
std::array<std::uint64_t, 4> local_identity(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {};
  }
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_ctim.tv_sec),
          static_cast<std::uint64_t>(status.st_ctim.tv_nsec)};
}

/// Collective. Opens rank 0's file on all ranks, or else on none.
Descriptor open_on_all(const Peers& peers, const OutputFile* file) {
  const std::string path = *peers.first(std::optional(file == nullptr ? "" : file->shared_path()));
  // On another host, a path in /proc would be another process's file. Other names are random.
  const auto identities = peers.all(local_identity(path));
  const bool is_same = identities[peers.rank()][1] != 0 &&
                       (!path.starts_with("/proc/") || identities[peers.rank()] == identities[0]);
  Descriptor own(is_same ? ::open(path.c_str(), O_WRONLY | O_CLOEXEC) : -1);
  return peers.any(!own.is_open()) ? Descriptor() : std::move(own);
}

}  // namespace

SharedOutput::SharedOutput(const Communicator& comm, const std::filesystem::path& path)
    : comm_(comm), name_(printable(path.native())) {
  among_peers(comm, [&](const Peers& peers) {
    if (peers.is_root()) {
      file_ = std::make_unique<OutputFile>(path);
    }
    if (peers.is_alone()) {
      return;
    }
    own_ = open_on_all(peers, file_.get());
    // A file with no name leaves nothing behind if the job is killed, but other hosts need a name.
    if (!own_.is_open() && peers.any(file_ && file_->shared_path().starts_with("/proc/"))) {
      auto named = file_ ? std::make_unique<OutputFile>(path, OutputFile::Shared{}) : nullptr;
      own_ = open_on_all(peers, named.get());
      file_ = std::move(own_.is_open() ? named : file_);
    }
  });
}

void SharedOutput::write(std::string_view piece) {
  among_peers(comm_, [&](const Peers& peers) {
    if (!own_.is_open()) {
      write_through_root(peers, piece);
      return;
    }
    const Firsts firsts = peers.firsts(std::ssize(piece));
    for (std::int64_t at = size_ + firsts[peers.rank()]; !piece.empty();) {
      if (const ssize_t count = ::pwrite(own_.get(), piece.data(), piece.size(), at); count >= 0) {
        piece.remove_prefix(count);
        at += count;
      } else if (errno != EINTR) {
        fail();
      }
    }
    size_ += firsts.back();
  });
}

void SharedOutput::write_through_root(const Peers& peers, std::string_view piece) {
  const std::vector<char> message(peers.is_root() ? piece.end() : piece.begin(), piece.end());
  peers.check();
  DeferredError error;
  if (peers.is_root()) {
    error.attempt([&] { file_->write(piece); });
    for (std::vector<char> other; const int rank : std::views::iota(1, peers.size())) {
      other.clear();
      comm_.receive(rank, other, error);
      error.attempt([&] { file_->write({other.data(), other.size()}); });
    }
  } else {
    Requests requests;
    comm_.send(0, message, requests);
    requests.wait_patiently();
  }
  error.raise_everywhere(comm_.get());
}

void SharedOutput::commit() {
  comm_.together([&] {
    if (!own_.close()) {
      fail();
    }
  });
  comm_.together([&] {
    if (file_) {
      file_->commit();
    }
  });
}

void SharedOutput::fail() const {
  throw OutputError(fmt::format("writing {} failed: {}", name_, last_system_error()));
}

}  // namespace kinplace::detail
