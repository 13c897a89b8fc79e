#include "storage/store/descriptor_cache.h"

#include "metrics/gauges.h"

namespace stoa {
std::shared_ptr<const File> DescriptorCache::open(UInt64 id, const std::string& path) {
  if (auto file = find(id)) return file;
  std::shared_ptr<const File> file = files_.open(path, OpenMode::Read);
  std::shared_ptr<const File> evicted;
  LockGuard lock(mutex_);
  if (by_id_.contains(id)) return file;
  recent_first_.push_front({id, file});
  by_id_.emplace(id, recent_first_.begin());
  addToGauge(Gauge::OpenFileForRead, 1);
  if (by_id_.size() > capacity_) evicted = take(recent_first_.back().id);
  return file;
}

void DescriptorCache::close(UInt64 id) {
  std::shared_ptr<const File> closed;
  LockGuard lock(mutex_);
  closed = take(id);
}

std::shared_ptr<const File> DescriptorCache::find(UInt64 id) {
  LockGuard lock(mutex_);
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return nullptr;
  recent_first_.splice(recent_first_.begin(), recent_first_, found->second);
  return found->second->file;
}

std::shared_ptr<const File> DescriptorCache::take(UInt64 id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return nullptr;
  std::shared_ptr<const File> file = std::move(found->second->file);
  recent_first_.erase(found->second);
  by_id_.erase(found);
  addToGauge(Gauge::OpenFileForRead, -1);
  return file;
}
}  // namespace stoa
