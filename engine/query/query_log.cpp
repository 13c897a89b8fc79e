#include "engine/query/query_log.h"
#include <algorithm>

namespace stoa {
namespace {
size_t bytesOf(const QueryLogEntry& entry) {
  const QueryRecord& record = *entry.record;
  size_t bytes = sizeof entry + sizeof record + record.id.size() + record.text.size() + record.database.size() +
                 record.log_comment.size() + record.client.user_agent.size();
  for (const SettingChange& change : record.changed_settings) bytes += sizeof change + change.value.size();
  return bytes + (entry.error ? entry.error->message().size() : 0);
}
}  // namespace

void QueryLog::setLimits(Limits limits) {
  std::vector<EntryPtr> removed;
  const LockGuard lock(mutex_);
  limits_ = limits;
  removed = trim();
}

void QueryLog::add(QueryLogEntry entry) {
  const size_t bytes = bytesOf(entry);
  const UInt64 duration_ms = entry.duration.count() / 1000;
  EntryPtr added = std::make_shared<const QueryLogEntry>(std::move(entry));
  std::vector<EntryPtr> removed;
  const LockGuard lock(mutex_);
  Shelf& shelf = added->error || duration_ms >= limits_.slow_query_ms ? notable_ : ordinary_;
  shelf.entries.push_back(std::move(added));
  shelf.bytes += bytes;
  removed = trim();
}

std::vector<QueryLog::EntryPtr> QueryLog::trim() {
  std::vector<EntryPtr> removed;
  while (ordinary_.entries.size() + notable_.entries.size() > limits_.max_rows ||
         ordinary_.bytes + notable_.bytes > limits_.max_bytes) {
    const bool over_half = notable_.entries.size() > limits_.max_rows / 2 || notable_.bytes > limits_.max_bytes / 2;
    Shelf& shelf = over_half ? notable_ : ordinary_;
    shelf.bytes -= bytesOf(*shelf.entries.front());
    removed.push_back(std::move(shelf.entries.front()));
    shelf.entries.pop_front();
  }
  return removed;
}

std::vector<QueryLog::EntryPtr> QueryLog::snapshot() const {
  std::vector<EntryPtr> entries;
  {
    const LockGuard lock(mutex_);
    entries.assign(ordinary_.entries.begin(), ordinary_.entries.end());
    entries.insert(entries.end(), notable_.entries.begin(), notable_.entries.end());
  }
  std::sort(entries.begin(), entries.end(), [](const EntryPtr& left, const EntryPtr& right) {
    return left->record->started + left->duration < right->record->started + right->duration;
  });
  return entries;
}
}  // namespace stoa
