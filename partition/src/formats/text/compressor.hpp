#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace kinplace::detail {

/// Turns a stream of bytes into gzip or xz.
class Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  virtual ~Compressor() = default;

  /// Takes `bytes`, and returns the output that is ready, which is valid until the next call.
  [[nodiscard]] virtual std::string_view compress(std::string_view bytes, bool is_last) = 0;
};

/// The one that a name ending in .gz or .xz asks for, and otherwise null.
[[nodiscard]] std::unique_ptr<Compressor> compressor_for(const std::filesystem::path& path);

}  // namespace kinplace::detail
