#pragma once

#include <span>
#include <string>

#include <sys/types.h>

namespace benchmark {

/// Runs xsum in a separate Python process. Throws std::runtime_error if that does not answer.
class XsumPeer {
 public:
  explicit XsumPeer(const std::string& python);
  XsumPeer(const XsumPeer&) = delete;
  XsumPeer& operator=(const XsumPeer&) = delete;
  ~XsumPeer();

  /// Returns the sum of `values`, or if they are empty sums the previous values again.
  [[nodiscard]] double sum(std::span<const double> values = {}) const;

 private:
  int socket_ = -1;
  pid_t process_ = 0;
};

}  // namespace benchmark
