// Nothing here may use `new` while it holds the mutex: `new` comes here.
#include "common/memory/process_memory.h"
#include <fcntl.h>
#include <jemalloc/jemalloc.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>
#include "common/error.h"
#include "common/memory/memory_budget.h"

// Null where a sanitizer's allocator replaces jemalloc.
#pragma weak mallctl

namespace stoa {
namespace {
/// A thread draws on the allowance in steps of this size.
constexpr int64_t kCreditBytes = int64_t{1} << 20;
/// The process is measured at least this often on its way from nothing to the ceiling.
constexpr int64_t kStepsToCeiling = 32;
/// How many credits a thread may take above the ceiling, for allocations that no budget sees.
constexpr int kMaxOverdrafts = 8;
/// A purge passes over an arena in which another thread is giving back its oldest pages.
constexpr int kPurgeAttempts = 100;
constexpr int64_t kFewBytes = 8 << 10;
constexpr int64_t kNoCeiling = INT64_MAX / 2;

std::atomic<int64_t> ceiling = kNoCeiling;
alignas(64) std::atomic<int64_t> allowance = kNoCeiling;
alignas(64) std::atomic<bool> is_over_ceiling = false;
std::mutex mutex;
std::weak_ptr<const MemoryBudget> cache_owner;

thread_local int64_t credit = 0;
thread_local int overdrafts = 0;

/// Without the pages of files, such as the program's own, which the kernel can drop. 0 if it is unknown.
int64_t residentBytes() {
  static const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  const ssize_t size = ::pread(file, text.data(), text.size(), 0);
  std::array<int64_t, 3> pages{};  // Mapped, resident, and resident from files.
  const char* next = text.data();
  for (int64_t& count : pages) {
    if (next < text.data() + size) next = std::from_chars(next, text.data() + size, count).ptr + 1;
  }
  return (pages[1] - pages[2]) * ::getpagesize();
}

void tellAllArenas(const char* command) {
  static_assert(MALLCTL_ARENAS_ALL == 4096);
  if (&mallctl) mallctl(command, nullptr, nullptr, nullptr, 0);
}

/// What the allocator has been given back, and still keeps resident.
int64_t freedBytes() {
  uint64_t epoch = 1;
  size_t pages = 0;
  size_t size = sizeof pages;
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
  mallctl("stats.arenas.4096.pdirty", &pages, &size, nullptr, 0);
  return static_cast<int64_t>(pages) * ::getpagesize();
}

/// Renews the allowance. Returns how far `bytes` more would be under the ceiling.
int64_t measureRoom(int64_t bytes) {
  const std::lock_guard lock(mutex);
  const int64_t step = ceiling / kStepsToCeiling;
  int64_t room = ceiling - residentBytes() - bytes;
  for (int attempt = 0; room < step && attempt < kPurgeAttempts; ++attempt) {
    releaseFreedMemory();
    room = ceiling - residentBytes() - bytes;
    if (room >= 0 || room + freedBytes() < 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  allowance = std::min(room, step);
  is_over_ceiling = room + bytes < 0;
  return room;
}

bool drawCredit(int64_t bytes) {
  credit = kCreditBytes;
  return allowance.fetch_sub(bytes + kCreditBytes) >= bytes + kCreditBytes;
}

[[noreturn]] void refuse(int64_t room) {
  constexpr double kMebibyte = 1 << 20;
  throw Error(ErrorCode::MEMORY_LIMIT_EXCEEDED,
              "Memory limit exceeded: the server's resident memory would be {:.2f} MiB, maximum: {:.2f} MiB. "
              "Ask for less, or raise max_server_memory_usage",
              static_cast<double>(ceiling - room) / kMebibyte, static_cast<double>(ceiling) / kMebibyte);
}

void makeRoom(int64_t bytes) {
  const int64_t step = ceiling / kStepsToCeiling;
  int64_t room = measureRoom(bytes);
  if (room >= step) return;
  std::unique_lock lock(mutex);
  const std::shared_ptr<const MemoryBudget> budget = cache_owner.lock();
  lock.unlock();
  if (budget) budget->shrinkCache(2 * step - room);
  room = measureRoom(bytes);
  if (room < 0) refuse(room);
}
}  // namespace

void limitProcessMemory(size_t ceiling_bytes, const std::shared_ptr<const MemoryBudget>& budget) {
  if (!&mallctl) return;
  const std::lock_guard lock(mutex);
  ceiling = static_cast<int64_t>(std::min<size_t>(ceiling_bytes, kNoCeiling));
  allowance = 0;
  cache_owner = budget;
}

void admitChargedBytes(size_t bytes) {
  const auto wanted = static_cast<int64_t>(std::min<size_t>(bytes, kNoCeiling / 2));
  const bool is_doubtful = overdrafts > 0 || (wanted > kFewBytes && is_over_ceiling.load(std::memory_order_relaxed));
  credit -= wanted;
  if (credit >= 0 && !is_doubtful) return;
  overdrafts = 0;
  if (!drawCredit(wanted) && ceiling != kNoCeiling) makeRoom(wanted);
}

void admitUnchargedBytes(size_t bytes) {
  credit -= static_cast<int64_t>(bytes);
  if (credit >= 0) [[likely]]
    return;
  const int64_t room = drawCredit(static_cast<int64_t>(bytes)) ? 0 : measureRoom(static_cast<int64_t>(bytes));
  overdrafts = room < 0 ? std::min(overdrafts + 1, kMaxOverdrafts) : 0;
  if (overdrafts < kMaxOverdrafts || !MemoryBudget::current() || std::uncaught_exceptions() > 0) return;
  overdrafts = 0;
  refuse(room);
}

void releaseFreedMemory() { tellAllArenas("arena.4096.purge"); }

void releaseStaleMemory() { tellAllArenas("arena.4096.decay"); }
}  // namespace stoa
