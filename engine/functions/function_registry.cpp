// Finds functions by name.
#include "engine/functions/function_registry.h"
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "engine/aggregates/aggregate_function.h"
#include "engine/functions/families.h"

namespace stoa {
FunctionEntry& FunctionEntry::anyCase() {
  names.back().any_case = true;
  return *this;
}

FunctionEntry& FunctionEntry::alias(std::string_view other_name) {
  names.push_back({std::string(other_name)});
  return *this;
}

FunctionEntry& FunctionEntry::seesNulls() {
  sees_nulls = true;
  return *this;
}

FunctionRegistry::FunctionRegistry() {
#define STOA_REGISTER_FAMILY(name, category) \
  category_ = category;                      \
  name(*this);
  STOA_FUNCTION_FAMILIES(STOA_REGISTER_FAMILY)
#undef STOA_REGISTER_FAMILY
  for (const FunctionEntry& entry : entries_) {
    for (const FunctionEntry::Name& name : entry.names) {
      if (!by_name_.emplace(name.text, &entry).second) {
        throw Error(ErrorCode::LOGICAL_ERROR, "Function {} is registered twice", name.text);
      }
      if (name.any_case) by_lowercase_name_.emplace(toLowerAscii(name.text), &entry);
    }
  }
}

const FunctionRegistry& FunctionRegistry::instance() {
  static const FunctionRegistry registry;
  return registry;
}

FunctionEntry& FunctionRegistry::add(std::string_view name, std::string_view help, FunctionBinder bind) {
  entries_.push_back({.help = std::string(help), .category = category_, .bind = std::move(bind)});
  return entries_.back().alias(name);
}

const FunctionEntry* FunctionRegistry::find(std::string_view name) const {
  if (const auto found = by_name_.find(std::string(name)); found != by_name_.end()) return found->second;
  const auto found = by_lowercase_name_.find(toLowerAscii(name));
  return found == by_lowercase_name_.end() ? nullptr : found->second;
}

const FunctionEntry& FunctionRegistry::get(std::string_view name) const {
  if (const FunctionEntry* entry = find(name)) return *entry;
  std::vector<std::string> known = aggregateFunctionNames();
  for (const FunctionEntry& entry : entries_) {
    for (const FunctionEntry::Name& candidate : entry.names) known.push_back(candidate.text);
  }
  throw Error(ErrorCode::UNKNOWN_FUNCTION, "Function with name '{}' does not exist{}", name,
              suggestNearest(name, known));
}
}  // namespace stoa
