#include "common/memory/memory_budget.h"
#include <algorithm>
#include <cstdint>
#include <utility>
#include "common/error.h"
#include "common/memory/process_memory.h"

namespace stoa {
namespace {
thread_local std::shared_ptr<MemoryBudget> current_budget;

constexpr int kReclaimAttempts = 3;  // Other threads may take what was reclaimed.

double mebibytes(size_t bytes) { return static_cast<double>(bytes) / (1 << 20); }
}  // namespace

MemoryBudget::MemoryBudget(std::string setting, size_t limit_bytes, std::shared_ptr<MemoryBudget> parent)
    : setting_(std::move(setting)), parent_(std::move(parent)), limit_(limit_bytes) {}

void MemoryBudget::chargeOwn(size_t bytes) {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  for (int attempt = 0;; ++attempt) {
    // A charge that can never fit is not added even briefly, which would fail other threads' charges.
    const bool may_fit = limit == 0 || bytes <= limit;
    const size_t used = (may_fit ? used_.fetch_add(bytes, std::memory_order_relaxed) : usedBytes()) + bytes;
    if (limit == 0 || used <= limit) {
      if (used > peakBytes()) peak_.store(used, std::memory_order_relaxed);
      return;
    }
    if (may_fit) used_.fetch_sub(bytes, std::memory_order_relaxed);
    if (!may_fit || !cache_.shrink || attempt == kReclaimAttempts) {
      throw Error(ErrorCode::MEMORY_LIMIT_EXCEEDED,
                  "Memory limit exceeded: would use {:.2f} MiB (attempt to allocate {} bytes), maximum: {:.2f} MiB. "
                  "Ask for less, or raise {}",
                  mebibytes(used), bytes, mebibytes(limit), setting_);
    }
    cache_.shrink(used - limit + limit / 64);
  }
}

void MemoryBudget::charge(size_t bytes) {
  chargeOwn(bytes);
  try {
    parent_ ? parent_->charge(bytes) : admitChargedBytes(bytes);
  } catch (...) {
    used_.fetch_sub(bytes, std::memory_order_relaxed);
    throw;
  }
}

void MemoryBudget::release(size_t bytes) noexcept {
  used_.fetch_sub(bytes, std::memory_order_relaxed);
  if (parent_) parent_->release(bytes);
}

size_t MemoryBudget::effectiveLimit() const {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  return std::min(limit == 0 ? SIZE_MAX : limit, parent_ ? parent_->effectiveLimit() : SIZE_MAX);
}

bool MemoryBudget::underPressure() const {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  return (limit != 0 && usedBytes() > limit / 4 * 3) || (parent_ && parent_->underPressure());
}

size_t MemoryBudget::roomBytes(double share) const {
  const size_t above = parent_ ? parent_->roomBytes(share) : SIZE_MAX;
  const size_t limit = limit_.load(std::memory_order_relaxed);
  if (limit == 0 || limit > SIZE_MAX / 2) return above;
  const auto less = [](size_t bytes, size_t taken) { return bytes - std::min(bytes, taken); };
  const size_t cached = cache_.used_bytes ? cache_.used_bytes() : 0;
  const size_t usable = less(limit, std::min(cached, pinned_.load(std::memory_order_relaxed)));
  return std::min(above, less(static_cast<size_t>(static_cast<double>(usable) * share), less(usedBytes(), cached)));
}

void MemoryBudget::shrinkCache(size_t bytes) const {
  if (cache_.shrink) return cache_.shrink(bytes);
  if (parent_) parent_->shrinkCache(bytes);
}

bool MemoryBudget::tryPin(size_t bytes) {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  const size_t pinned = pinned_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  if ((limit == 0 || pinned <= limit / 2) && (!parent_ || parent_->tryPin(bytes))) return true;
  pinned_.fetch_sub(bytes, std::memory_order_relaxed);
  return false;
}

void MemoryBudget::unpin(size_t bytes) noexcept {
  pinned_.fetch_sub(bytes, std::memory_order_relaxed);
  if (parent_) parent_->unpin(bytes);
}

const std::shared_ptr<MemoryBudget>& MemoryBudget::current() { return current_budget; }

MemoryScope::MemoryScope(std::shared_ptr<MemoryBudget> budget)
    : outer_(std::exchange(current_budget, std::move(budget))) {}

MemoryScope::~MemoryScope() { current_budget = std::move(outer_); }

MemoryCharge::MemoryCharge(MemoryCharge&& other) noexcept
    : budget_(std::move(other.budget_)), bytes_(std::exchange(other.bytes_, 0)) {}

MemoryCharge& MemoryCharge::operator=(MemoryCharge&& other) noexcept {
  const MemoryCharge old(std::move(*this));
  budget_ = std::move(other.budget_);
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

MemoryCharge::~MemoryCharge() {
  if (budget_) budget_->release(bytes_);
}

void MemoryCharge::resize(size_t bytes) {
  if (bytes_ == 0) budget_ = current_budget;
  if (budget_ && bytes > bytes_) budget_->charge(bytes - bytes_);
  if (budget_ && bytes < bytes_) budget_->release(bytes_ - bytes);
  bytes_ = bytes;
}
}  // namespace stoa
