#include "engine/insert/run_joiner.h"

namespace stoa {
std::vector<RunJoiner::ReadyRun> RunJoiner::add(UInt64 morsel, Run run, size_t full_bytes) {
  coalesce(stretches_.emplace(morsel, Stretch{morsel + 1, false, std::move(run)}).first);
  return takeReady(full_bytes);
}

std::vector<RunJoiner::ReadyRun> RunJoiner::skip(UInt64 morsel) {
  coalesce(stretches_.emplace(morsel, Stretch{morsel + 1, true, {}}).first);
  return takeReady(SIZE_MAX);
}

std::vector<RunJoiner::ReadyRun> RunJoiner::finish() { return takeReady(0); }

RunJoiner::Iterator RunJoiner::coalesce(Iterator stretch) {
  const auto absorb_next = [&](Iterator left) {
    const auto right = std::next(left);
    if (right == stretches_.end() || right->first != left->second.end) return false;
    if (right->second.written != left->second.written) return false;
    left->second.end = right->second.end;
    left->second.run.append(std::move(right->second.run));
    stretches_.erase(right);
    return true;
  };
  absorb_next(stretch);
  if (stretch == stretches_.begin()) return stretch;
  const auto previous = std::prev(stretch);
  return absorb_next(previous) ? previous : stretch;
}

bool RunJoiner::isEnclosed(Iterator stretch) {
  const UInt64 previous_end = stretch == stretches_.begin() ? 0 : std::prev(stretch)->second.end;
  const auto next = std::next(stretch);
  return previous_end == stretch->first && next != stretches_.end() && next->first == stretch->second.end;
}

std::vector<RunJoiner::ReadyRun> RunJoiner::takeReady(size_t full_bytes) {
  std::vector<ReadyRun> ready;
  for (auto stretch = stretches_.begin(); stretch != stretches_.end(); ++stretch) {
    if (stretch->second.written || (stretch->second.run.bytes < full_bytes && !isEnclosed(stretch))) continue;
    ready.push_back({stretch->first, std::exchange(stretch->second.run, {})});
    stretch->second.written = true;
    stretch = coalesce(stretch);
  }
  return ready;
}
}  // namespace stoa
