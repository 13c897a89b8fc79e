#include "engine/aggregates/aggregate_registry.h"
#include <string>
#include <utility>
#include "common/text/ascii.h"
#include "engine/operators/windows/window_functions.h"
#include "engine/profiler/introspection.h"

namespace stoa {
const AggregateRegistry& AggregateRegistry::instance() {
  static const AggregateRegistry kRegistry = [] {
    AggregateRegistry registry;
    registerSums(registry);
    registerSingleValues(registry);
    registerGroupArrays(registry);
    registerFrequencies(registry);
    registerMapAggregates(registry);
    registerQuantiles(registry);
    registerStatistics(registry);
    registerDistributions(registry);
    registerRetention(registry);
    registerFunnel(registry);
    registerSequences(registry);
    registerWindowFunctions(registry);
    registerFlameGraph(registry);
    return registry;
  }();
  return kRegistry;
}

void AggregateRegistry::add(AggregateDefinition definition) {
  const auto shared = std::make_shared<const AggregateDefinition>(std::move(definition));
  spellings_[shared->name] = {shared, shared->help, shared->case_insensitive, shared->distinct};
}

void AggregateRegistry::addAlias(const std::string& alias, std::string_view name, bool case_insensitive) {
  Spelling spelling = *find(name);
  spelling.case_insensitive = case_insensitive;
  spellings_[alias] = std::move(spelling);
}

void AggregateRegistry::addDistinct(const std::string& alias, std::string_view name, std::string help) {
  spellings_[alias] = {.definition = find(name)->definition, .help = std::move(help), .distinct = true};
}

const AggregateRegistry::Spelling* AggregateRegistry::find(std::string_view name) const {
  if (const auto found = spellings_.find(name); found != spellings_.end()) return &found->second;
  for (const auto& [known, spelling] : spellings_) {
    if (spelling.case_insensitive && equalsIgnoringCase(known, name)) return &spelling;
  }
  return nullptr;
}

std::vector<std::string> aggregateFunctionNames() {
  std::vector<std::string> names;
  for (const auto& [name, spelling] : AggregateRegistry::instance().spellings()) names.push_back(name);
  return names;
}
}  // namespace stoa
