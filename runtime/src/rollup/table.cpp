#include <new>
#include <tuple>

#include <sys/mman.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/kernels/memory.hpp>
#include <kinplace/runtime/table.hpp>

namespace kinplace {
namespace {

Index table_bytes(Index rows, Index cols) {
  Index count = 0;
  if (__builtin_mul_overflow(rows, cols, &count) || count < 0 || count > Index{1} << 56) {
    throw std::bad_alloc();
  }
  return count * Index{sizeof(double)};
}

}  // namespace

Table::Table(Index rows, Index cols) : rows_(rows), cols_(cols) {
  constexpr Index huge_page = Index{2} << 20;
  constexpr Index cache_line = 64;
  const Index bytes = table_bytes(rows, cols);
  const Index alignment = bytes >= huge_page ? huge_page : cache_line;
  const Index size = (bytes / alignment + 1) * alignment;
  elements_.reset(static_cast<double*>(std::aligned_alloc(alignment, size)));
  if (!elements_) {
    throw std::bad_alloc();
  }
  if (alignment == huge_page) {
    // Rows are loaded in scattered order, so small pages would cause many TLB misses.
    madvise(elements_.get(), size, MADV_HUGEPAGE);
  }
}

void Table::resize(Index rows) {
  if (rows != rows_) {
    elements_.get_deleter().pinning.reset();
    // The allocator remaps a large block, so the elements are never held twice.
    void* const moved = std::realloc(elements_.get(), table_bytes(rows, cols_) + 1);
    if (moved == nullptr) {
      throw std::bad_alloc();
    }
    std::ignore = elements_.release();
    elements_.reset(static_cast<double*>(moved));
    rows_ = rows;
  }
}

void Table::pin(const Device& device) {
  std::shared_ptr<void>& pinning = elements_.get_deleter().pinning;
  try {
    pinning.reset();
    pinning = detail::pin(device, std::as_bytes(elements()), Pinning::direct_copy);
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the GPU then stages its copies
  }
}

}  // namespace kinplace
