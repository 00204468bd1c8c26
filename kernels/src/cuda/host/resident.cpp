#include "cuda/host/resident.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>
#include <vector>

#include "cuda/host/gpu_lists.hpp"
#include "cuda/host/kept_segments.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace::detail::cuda {
namespace {

/// The blocks for messages that have been released. Pinning a block, or showing it to MPI, takes
/// far longer than sending it.
class SpareBlocks {
 public:
  using Owned = std::unique_ptr<void, Release>;

  /// Returns the size of the block for so many bytes. Few sizes make it likely that one is spare.
  [[nodiscard]] static Index size_for(Index bytes) {
    const auto rounded = std::bit_ceil<std::uint64_t>(std::max<Index>(bytes, 4096));
    return bytes > most_bytes / 4 ? bytes : static_cast<Index>(rounded);
  }

  [[nodiscard]] Owned take(Memory kind, Index size) {
    auto found = blocks_.extract({kind, size});
    bytes_ -= found ? size : 0;
    return found ? std::move(found.mapped()) : nullptr;
  }

  /// Keeps the block if there is room, and otherwise frees it.
  void give(Owned block, Index size) noexcept {
    try {
      if (size <= most_bytes / 4 && bytes_ + size <= most_bytes) {
        const std::pair key(block.get_deleter().kind, size);
        blocks_.emplace(key, std::move(block));
        bytes_ += size;
      }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
  }

 private:
  static constexpr Index most_bytes = Index{256} << 20;

  std::multimap<std::pair<Memory, Index>, Owned> blocks_;
  Index bytes_ = 0;
};

Index address_bits(const void* memory) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(memory) % 8);
}

/// Returns the widest word that divides all the sizes and addresses that are joined in `bits`.
int word_size_for(Index bits) {
  return bits % 8 == 0 ? 8 : (bits % 4 == 0 ? 4 : 1);
}

MoveRows move_for(const RowCopy& copy) {
  MoveRows job{copy};
  const bool rows_are_dense = job.cols == 1 || (job.from.col_stride == job.element_size &&
                                                job.to.col_stride == job.element_size);
  const Index row_bytes = job.cols * job.element_size;
  job.word_size = word_size_for(
      address_bits(job.from.data) | address_bits(job.to.data) | job.from.row_stride |
      job.to.row_stride |
      (rows_are_dense ? row_bytes : job.from.col_stride | job.to.col_stride | job.element_size));
  if (rows_are_dense) {
    job.cols = row_bytes / job.word_size;
    job.element_size = job.from.col_stride = job.to.col_stride = job.word_size;
  }
  job.lane_bits = std::countr_zero(std::bit_ceil<std::uint32_t>(least(job.cols, block_size)));
  return job;
}

class GpuResident final : public ResidentKernels {
 public:
  GpuResident(ResidentQueue queue, std::weak_ptr<void> owner)
      : queue_(queue), owner_(std::move(owner)) {}

  std::shared_ptr<void> allocate(CardMemory use, Index bytes) override {
    if (bytes == 0) {
      return nullptr;
    }
    const bool is_reused = use == CardMemory::message || use == CardMemory::pinned;
    const Index size = is_reused ? SpareBlocks::size_for(bytes) : bytes;
    const Memory on_card = use == CardMemory::scratch ? Memory::scratch : Memory::device;
    const Release release{&queue_.workspace->gpu(),
                          use == CardMemory::pinned ? Memory::pinned : on_card, default_stream};
    const std::scoped_lock lock(*queue_.one_call);
    void* memory = is_reused ? spare_.take(release.kind, size).release() : nullptr;
    std::shared_ptr<void> block(
        memory != nullptr ? memory : release.gpu->allocate(release.kind, size, default_stream),
        [this, owner = owner_.lock(), release, size, use](void* own) {
          give_back({own, release}, size, use);
        });
    if (use == CardMemory::kept) {
      add_gpu_buffer(block.get(), bytes);
    }
    return block;
  }

  void upload(void* to, std::span<const std::byte> from) override {
    queue_.run([&](Stream& stream) { stream.send(to, Block(from)); });
  }

  void download(std::span<std::byte> to, const void* from) override {
    queue_.run([&](Stream& stream) {
      stream.fetch(Block(to), from);
      stream.wait();
    });
  }

  void copy(void* to, const void* from, Index bytes) override {
    queue_.run([&](Stream& stream) { stream.copy(to, from, bytes); });
  }

  void clear(void* memory, Index bytes) override {
    queue_.run([&](Stream& stream) { stream.clear(memory, bytes); });
  }

  void wait() override {
    queue_.run([](Stream& stream) { stream.wait(); });
  }

  void copy_rows(const RowCopy& copy) override {
    if (copy.rows * copy.cols * copy.element_size > 0) {
      const MoveRows job = move_for(copy);
      launch(job, job.rows << job.lane_bits);
    }
  }

  void copy_runs(std::byte* to, const std::byte* from, std::span<const ByteRun> runs) override {
    Index bits = address_bits(to) | address_bits(from);
    for (const auto& [begin, end] : runs) {
      bits |= begin | end;
    }
    MoveRuns job{.from = from, .to = to, .word_size = word_size_for(bits)};
    std::vector<WordRun> in_words;
    for (const auto& [begin, end] : runs) {
      if (begin < end) {
        in_words.push_back({begin / job.word_size, job.words});
        job.words += (end - begin) / job.word_size;
      }
    }
    const CardArray<WordRun> on_card(*this, in_words, CardMemory::scratch);
    job.runs = on_card.data();
    job.run_count = on_card.size();
    launch(job, job.words);
  }

  std::shared_ptr<const CardSegments> keep_segments(
      const Segments& segments, std::span<const std::int32_t> targets) override {
    return kept_segments(*this, queue_, segments, targets);
  }

  ListKernels& lists() override { return *lists_; }

  std::shared_ptr<const CardFamilies> keep_families(const Segments& segments) override {
    return kept_families(*this, queue_, segments);
  }

  std::array<std::int64_t, 3> find_bounds(const NumberRows& x, bool skips_zeros) override {
    std::array<int, 3> found{};
    const CardArray<int> bounds(*this, std::ssize(found));
    clear(bounds.data(), sizeof found);
    launch(FindBounds{x, skips_zeros, bounds.data()}, x.rows * x.cols);
    download(std::as_writable_bytes(std::span(found)), bounds.data());
    return {found[0] - FindBounds::bias, found[1] - FindBounds::bias, found[2]};
  }

  void encode(const EncodeRows& job) override {
    launch(job, job.x.rows * job.x.cols * job.code.words());
  }

  void combine(const CombineRanges& job) override { launch(job, job.count * job.width); }

  void decode(DecodeRows job) override {
    Word overflows = 0;
    const CardArray<Word> count(*this, 1);
    clear(job.overflows = count.data(), sizeof overflows);
    launch(job, job.out.rows * job.out.cols);
    download(std::as_writable_bytes(std::span(&overflows, 1)), count.data());
    if (overflows > 0) {
      throw OverflowError("an exact sum does not fit in a 64-bit integer");
    }
  }

 private:
  void give_back(SpareBlocks::Owned block, Index size, CardMemory use) {
    const std::scoped_lock lock(*queue_.one_call);
    if (use == CardMemory::kept) {
      remove_gpu_buffer(block.get());
    } else if (use != CardMemory::scratch) {
      queue_.workspace->stream(default_stream).abandon();  // a copy may still use the block
      spare_.give(std::move(block), size);
      return;
    }
    block.reset();
  }

  void launch(const Launch& kernel, Index threads) const {
    queue_.run([&](Stream& stream) { stream.launch(kernel, threads); });
  }

  ResidentQueue queue_;
  std::weak_ptr<void> owner_;
  SpareBlocks spare_;
  std::unique_ptr<ListKernels> lists_ = gpu_lists(*this, queue_);
};

}  // namespace

std::unique_ptr<ResidentKernels> gpu_resident(ResidentQueue queue, std::weak_ptr<void> owner) {
  return std::make_unique<GpuResident>(queue, std::move(owner));
}

}  // namespace kinplace::detail::cuda
