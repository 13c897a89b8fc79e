#include "engine/query/process_list.h"
#include <algorithm>
#include "common/text/escaping.h"

namespace stoa {
void ProcessList::add(Process process) {
  const std::string_view id = process.record->id;
  const LockGuard lock(mutex_);
  if (entries_.contains(id)) {
    throw Error(ErrorCode::QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING, "Query with id = {} is already running",
                quoteExcerpt(id));
  }
  entries_.emplace(id, Entry{std::move(process), {}});
}

void ProcessList::remove(std::string_view query_id) {
  Entry removed;
  {
    const LockGuard lock(mutex_);
    if (auto node = entries_.extract(query_id)) removed = std::move(node.mapped());
  }
  for (const Waker& wake : removed.watchers) wake();
}

std::vector<Process> ProcessList::snapshot() const {
  std::vector<Process> processes;
  {
    const LockGuard lock(mutex_);
    processes.reserve(entries_.size());
    for (const auto& [id, entry] : entries_) processes.push_back(entry.process);
  }
  std::sort(processes.begin(), processes.end(),
            [](const Process& left, const Process& right) { return left.record->started < right.record->started; });
  return processes;
}

bool ProcessList::hasEnded(const Process& process, const Waker& wake) {
  const LockGuard lock(mutex_);
  const auto found = entries_.find(process.record->id);
  if (found == entries_.end() || found->second.process.record != process.record) return true;
  found->second.watchers.push_back(wake);
  return false;
}
}  // namespace stoa
