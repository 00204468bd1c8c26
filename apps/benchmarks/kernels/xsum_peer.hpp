#pragma once

#include <span>
#include <string>

#include <sys/types.h>

namespace benchmark {

/// xsum, in a Python process of its own. Throws std::runtime_error if that does not answer.
class XsumPeer {
 public:
  explicit XsumPeer(const std::string& python);
  XsumPeer(const XsumPeer&) = delete;
  XsumPeer& operator=(const XsumPeer&) = delete;
  ~XsumPeer();

  /// With no values, sums the last ones again.
  [[nodiscard]] double sum(std::span<const double> values = {}) const;

 private:
  int socket_ = -1;
  pid_t process_ = 0;
};

}  // namespace benchmark
