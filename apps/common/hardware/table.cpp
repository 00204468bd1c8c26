#include "common/hardware/table.hpp"

#include <new>

#include <sys/mman.h>

namespace kinplace::app {

Table::Table(Index rows, Index cols) : rows_(rows), cols_(cols) {
  constexpr Index huge_page = Index{2} << 20;
  constexpr Index cache_line = 64;
  Index count = 0;
  if (__builtin_mul_overflow(rows, cols, &count) || count > Index{1} << 56) {
    throw std::bad_alloc();
  }
  const Index bytes = count * Index{sizeof(double)};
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

}  // namespace kinplace::app
