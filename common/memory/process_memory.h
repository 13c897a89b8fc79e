// Keeps the resident memory of the whole process under a ceiling: what budgets count, what they miss, and what the
// allocator holds on to. Allocations draw on an allowance, and the process is measured whenever that is used up, so
// growth is seen while it happens. All of it is thread-safe, and does nothing under a sanitizer's allocator.
#pragma once
#include <cstddef>
#include <memory>

namespace stoa {
class MemoryBudget;

/// The cache of `budget` gives way before anything is refused.
void limitProcessMemory(size_t ceiling_bytes, const std::shared_ptr<const MemoryBudget>& budget);

/// For bytes that a budget has accepted. Throws MEMORY_LIMIT_EXCEEDED if they do not fit under the ceiling. A few
/// kilobytes mostly do all the same, so that a query can still be killed or a table dropped.
void admitChargedBytes(size_t bytes);
/// For a small allocation that no budget sees. Code is rarely ready for that to fail, so it throws only within a
/// MemoryScope, when the thread has gone on allocating far above the ceiling without asking a budget.
void admitUnchargedBytes(size_t bytes);

/// Gives all freed memory back to the system.
void releaseFreedMemory();
/// Gives back what was freed some seconds ago, which an idle allocator would keep. To be called now and then.
void releaseStaleMemory();
}  // namespace stoa
