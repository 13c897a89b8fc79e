#include "tests/fuzz/target.h"
#include <algorithm>
#include "common/scheduler/task_group.h"
#include "tests/fuzz/rig.h"

namespace stoa::fuzz {
std::vector<Target> allTargets() {
  std::vector<Target> all;
  for (const auto list : {sqlTargets, formatTargets, requestTargets, storageTargets}) {
    std::ranges::move(list(), std::back_inserter(all));
  }
  return all;
}

std::optional<Error> attempt(const Target& target, Rig& rig, std::string_view input) {
  TaskGroup query(std::make_shared<MemoryBudget>("max_memory_usage", Rig::kMemoryBytes));
  const TaskScope scope(query);
  try {
    target.run(rig, input);
    return std::nullopt;
  } catch (const std::exception&) {
    Error error = Error::from(std::current_exception());
    if (error.code() != ErrorCode::LOGICAL_ERROR && error.code() != ErrorCode::STD_EXCEPTION) return error;
    throw Finding{error.displayText()};
  }
}

std::vector<std::string_view> splitPieces(std::string_view input) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = input.find(kSeparator)) != std::string_view::npos;) {
    pieces.push_back(input.substr(0, end));
    input.remove_prefix(end + kSeparator.size());
  }
  pieces.push_back(input);
  return pieces;
}
}  // namespace stoa::fuzz
