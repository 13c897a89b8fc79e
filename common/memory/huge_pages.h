// Large allocations, from memory that the kernel is asked to back with huge pages.
#pragma once
#include <cstddef>

namespace stoa {
/// Like aligned_alloc(), and freed by free(). Where huge pages are given only on request, a large block comes from an
/// arena that requests them: one page fault then supplies 2 MB, not 4 KB.
void* allocateBytes(size_t bytes, size_t alignment = alignof(std::max_align_t));
}  // namespace stoa
