#include "engine/query/process_list.h"
#include <algorithm>
#include <utility>
#include "common/text/escaping.h"

namespace stoa {
namespace {
std::pair<std::string_view, std::string_view> keyOf(const QueryRecord& record) { return {record.user, record.id}; }
}  // namespace

void ProcessList::add(Process process, UInt64 max_for_user) {
  const auto key = keyOf(*process.record);
  const LockGuard lock(mutex_);
  if (entries_.contains(key)) {
    throw Error(ErrorCode::QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING, "Query with id = {} is already running",
                quoteExcerpt(key.second));
  }
  if (max_for_user > 0) {
    const auto is_another_users = [&](const auto& entry) { return entry.first.first != key.first; };
    const auto first = entries_.lower_bound({key.first, {}});
    if (std::cmp_greater_equal(std::distance(first, std::find_if(first, entries_.end(), is_another_users)),
                               max_for_user)) {
      throw Error(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES,
                  "Too many simultaneous queries for user {}: it has {} (max_concurrent_queries_for_user)",
                  quoteExcerpt(key.first), max_for_user);
    }
  }
  entries_.emplace(key, Entry{std::move(process), {}});
}

void ProcessList::remove(const QueryRecord& record) {
  Entry removed;
  {
    const LockGuard lock(mutex_);
    if (auto node = entries_.extract(keyOf(record))) removed = std::move(node.mapped());
  }
  for (const Waker& wake : removed.watchers) wake();
}

std::vector<Process> ProcessList::snapshot() const {
  std::vector<Process> processes;
  {
    const LockGuard lock(mutex_);
    processes.reserve(entries_.size());
    for (const auto& [key, entry] : entries_) processes.push_back(entry.process);
  }
  std::sort(processes.begin(), processes.end(),
            [](const Process& left, const Process& right) { return left.record->started < right.record->started; });
  return processes;
}

bool ProcessList::hasEnded(const Process& process, const Waker& wake) {
  const LockGuard lock(mutex_);
  const auto found = entries_.find(keyOf(*process.record));
  if (found == entries_.end() || found->second.process.record != process.record) return true;
  found->second.watchers.push_back(wake);
  return false;
}
}  // namespace stoa
