#pragma once

#include <memory>
#include <string>

namespace kinplace {

namespace detail {
class Backend;
}

enum class DeviceKind { cpu, cuda };

/// Where kernels run. Every device takes and fills views of host memory or of its own (see Buffer),
/// and returns when its work is done. Copies share the device, which serves one call at a time.
class Device {
 public:
  /// The CPU, with the best vector instructions that it has. 0 threads means one for every core
  /// that the process may run on.
  static Device cpu(int threads = 0);

  /// The GPU numbered `ordinal` modulo the visible ones, once it has passed a self-check against
  /// the CPU. Throws DeviceError with the reason if there is none or it is refused.
  static Device cuda(int ordinal = 0);

  /// For the library's own use.
  explicit Device(std::shared_ptr<detail::Backend> backend);

  [[nodiscard]] DeviceKind kind() const;
  /// For people, as in "AVX2, 4 threads" or the name of a card.
  [[nodiscard]] std::string description() const;

  /// For the library's own use.
  [[nodiscard]] detail::Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<detail::Backend> backend_;
};

}  // namespace kinplace
