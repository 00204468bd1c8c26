#include "formats/text/compressor.hpp"

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>

#include "formats/fields.hpp"

namespace kinplace::detail {
namespace {

/// zlib and liblzma name their stream's fields alike. Given valid calls, they fail only for want of
/// memory.
template <class Stream>
class StreamCompressor : public Compressor {
 public:
  std::string_view compress(std::string_view bytes, bool is_last) override {
    constexpr std::size_t step = std::size_t{1} << 16;
    output_.clear();
    for (bool has_ended = false; is_last ? !has_ended : !bytes.empty();) {
      const std::size_t offered = std::min(bytes.size(), step);
      stream_.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
      stream_.avail_in = static_cast<unsigned>(offered);
      output_.resize(output_.size() + step);
      stream_.next_out = reinterpret_cast<std::uint8_t*>(&output_[output_.size() - step]);
      stream_.avail_out = step;
      has_ended = run(is_last && offered == bytes.size());
      bytes.remove_prefix(offered - stream_.avail_in);
      output_.resize(output_.size() - stream_.avail_out);
    }
    return output_;
  }

 protected:
  /// Returns whether the output is complete.
  virtual bool run(bool finishes) = 0;
  Stream& stream() { return stream_; }

 private:
  Stream stream_{};
  std::string output_;
};

void require_memory(bool has_succeeded) {
  if (!has_succeeded) {
    throw std::bad_alloc();
  }
}

class GzipCompressor final : public StreamCompressor<z_stream> {
 public:
  GzipCompressor() {
    constexpr int with_gzip_header = 16;
    require_memory(deflateInit2(&stream(), Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                MAX_WBITS + with_gzip_header, MAX_MEM_LEVEL,
                                Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~GzipCompressor() override { deflateEnd(&stream()); }

 private:
  bool run(bool finishes) override {
    const int status = deflate(&stream(), finishes ? Z_FINISH : Z_NO_FLUSH);
    require_memory(status == Z_OK || status == Z_STREAM_END);
    return status == Z_STREAM_END;
  }
};

class XzCompressor final : public StreamCompressor<lzma_stream> {
 public:
  XzCompressor() {
    constexpr std::uint32_t quick_preset = 2;
    require_memory(lzma_easy_encoder(&stream(), quick_preset, LZMA_CHECK_CRC64) == LZMA_OK);
  }
  ~XzCompressor() override { lzma_end(&stream()); }

 private:
  bool run(bool finishes) override {
    const lzma_ret status = lzma_code(&stream(), finishes ? LZMA_FINISH : LZMA_RUN);
    require_memory(status == LZMA_OK || status == LZMA_STREAM_END);
    return status == LZMA_STREAM_END;
  }
};

}  // namespace

std::unique_ptr<Compressor> compressor_for(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  if (extension == ".gz") {
    return std::make_unique<GzipCompressor>();
  }
  return extension == ".xz" ? std::make_unique<XzCompressor>() : nullptr;
}

}  // namespace kinplace::detail
