// Finds an aggregate function by name, checks the call, and applies its combinators.
#include "engine/aggregates/aggregate_registry.h"
#include <algorithm>
#include <optional>
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/types/value.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/operators/windows/window_functions.h"
#include "engine/profiler/introspection.h"

namespace stoa {
namespace {
/// A name such as sumDistinctIf, taken apart.
struct ParsedName {
  const AggregateRegistry::Spelling* spelling = nullptr;
  bool filtered = false;
  bool distinct = false;
  bool or_null = false;
  bool or_default = false;
  bool over_elements = false;
  bool distinct_elements = false;  ///< sumDistinctArray, where sumArrayDistinct takes distinct arrays.
  bool repeats_combinator = false;
};

constexpr std::pair<std::string_view, bool ParsedName::*> kCombinators[] = {
    {"If", &ParsedName::filtered},          {"Distinct", &ParsedName::distinct},   {"OrNull", &ParsedName::or_null},
    {"OrDefault", &ParsedName::or_default}, {"Array", &ParsedName::over_elements},
};

std::optional<ParsedName> parseName(std::string_view name) {
  ParsedName parsed;
  while ((parsed.spelling = AggregateRegistry::instance().find(name)) == nullptr) {
    const auto* combinator = std::ranges::find_if(kCombinators, [&](auto& row) { return name.ends_with(row.first); });
    if (combinator == std::end(kCombinators)) return std::nullopt;
    parsed.repeats_combinator |= std::exchange(parsed.*combinator->second, true);
    name.remove_suffix(combinator->first.size());
    if (parsed.over_elements) parsed.distinct_elements |= combinator->second == &ParsedName::distinct;
  }
  if (parsed.over_elements) parsed.distinct_elements |= parsed.spelling->distinct;
  return parsed;
}

void checkCount(std::string_view name, std::string_view what, size_t given, size_t least, size_t most) {
  if (given >= least && given <= most) return;
  const char* bound = least == most ? "" : given < least ? "at least " : "at most ";
  const size_t wanted = given < least ? least : most;
  throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} takes {}{} {}{}, not {}", name, bound,
              wanted, what, wanted == 1 ? "" : "s", given);
}

/// Checks the call's shape, and leaves out the condition of -If.
AggregateCall makeCall(std::string_view name, const ParsedName& parsed, std::span<const Value> parameters,
                       std::span<const DataType> arguments) {
  const AggregateDefinition& definition = *parsed.spelling->definition;
  if (!parameters.empty() && definition.max_parameters == 0) {
    throw Error(ErrorCode::AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS, "Aggregate function {} takes no parameters",
                name);
  }
  checkCount(name, "parameter", parameters.size(), definition.min_parameters, definition.max_parameters);

  // Distinct rows may be counted over any number of columns.
  const bool counts_tuples = parsed.distinct && definition.name == "count";
  const size_t condition = parsed.filtered ? 1 : 0;
  const size_t least = std::max<size_t>(definition.min_arguments, parsed.distinct || parsed.over_elements ? 1 : 0);
  checkCount(name, "argument", arguments.size(), least + condition,
             counts_tuples ? AggregateDefinition::kAny : definition.max_arguments + condition);

  AggregateCall call{name, parameters, {arguments.begin(), arguments.end()}};
  if (parsed.filtered) {
    call.require(arguments.back().physical() == PhysicalType::UInt8, arguments.size() - 1, "a UInt8 condition");
    call.arguments.pop_back();
  }
  for (size_t index = 0; parsed.over_elements && index < call.arguments.size(); ++index) {
    call.require(arguments[index].id() == TypeId::Array, index, "arrays");
    call.arguments[index] = arguments[index].children()[0];
  }
  return call;
}

/// Binds the function itself, and gives it SQL's treatment of NULLs and of no rows.
TypedAggregate bindWithNulls(const ParsedName& parsed, AggregateCall call) {
  const AggregateDefinition& definition = *parsed.spelling->definition;
  const auto is_nothing = [](const DataType& type) { return type.id() == TypeId::Nothing; };
  if (!definition.never_null && std::ranges::any_of(call.arguments, is_nothing)) return alwaysNull();

  const bool nullable = std::ranges::any_of(call.arguments, &DataType::isNullable);
  for (DataType& type : call.arguments) type = type.plain();
  TypedAggregate typed = definition.bind(call);
  if (!typed.result.isNested() && (parsed.or_null || (nullable && !definition.never_null))) {
    typed.result = typed.result.withNullable();
    typed.function = defaultIfEmpty(std::move(typed.function), typed.result);
  } else if (parsed.or_default && typed.result.isFloat()) {  // Nothing but NaN stands in for a default.
    typed.function = defaultIfEmpty(std::move(typed.function), typed.result);
  }
  if (nullable) typed.function = skipNulls(std::move(typed.function));
  return typed;
}
}  // namespace

void AggregateCall::require(bool accepted, size_t argument, std::string_view wanted) const {
  if (accepted) return;
  throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
              "Illegal type {} of argument {} of aggregate function {}: it takes {}", arguments[argument].name(),
              argument + 1, name, wanted);
}

const AggregateRegistry& AggregateRegistry::instance() {
  static const AggregateRegistry kRegistry = [] {
    AggregateRegistry registry;
    registerSums(registry);
    registerSingleValues(registry);
    registerCollections(registry);
    registerQuantiles(registry);
    registerStatistics(registry);
    registerWindowFunctions(registry);
    registerFlameGraph(registry);
    return registry;
  }();
  return kRegistry;
}

void AggregateRegistry::add(AggregateDefinition definition) {
  const auto shared = std::make_shared<const AggregateDefinition>(std::move(definition));
  spellings_[shared->name] = {shared, shared->help, shared->case_insensitive};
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

bool isAggregateFunction(std::string_view name) { return parseName(name).has_value(); }

BoundAggregate bindAggregate(std::string_view name, std::span<const Value> parameters,
                             std::span<const DataType> arguments, bool distinct) {
  std::optional<ParsedName> parsed = parseName(name);
  if (!parsed) {
    throw Error(ErrorCode::UNKNOWN_AGGREGATE_FUNCTION, "Unknown aggregate function {}{}", name,
                suggestNearest(name, aggregateFunctionNames()));
  }
  if (parsed->repeats_combinator) {
    throw Error(ErrorCode::ILLEGAL_AGGREGATION, "Aggregate function {} has the same combinator twice", name);
  }
  const AggregateDefinition& definition = *parsed->spelling->definition;
  parsed->distinct = (parsed->distinct || parsed->spelling->distinct || distinct) && !definition.ignores_duplicates;

  const AggregateCall call = makeCall(name, *parsed, parameters, arguments);
  TypedAggregate typed = bindWithNulls(*parsed, call);
  BoundAggregate bound{definition.name,  std::move(typed.function), typed.result,
                       parsed->distinct, parsed->filtered,          definition.order_sensitive};
  if (parsed->over_elements) {
    if (parsed->distinct_elements && std::exchange(bound.distinct, false)) {
      bound.function = overDistinctValues(std::move(bound.function), call.arguments);
      bound.name += "Distinct";
    }
    bound.function = overElements(std::move(bound.function));
    bound.name += "Array";
  }
  if (parsed->or_null) bound.name += "OrNull";
  if (parsed->or_default) bound.name += "OrDefault";
  return bound;
}

std::string withNullForEmpty(std::string name) {
  const std::optional<ParsedName> parsed = parseName(name);
  return !parsed || parsed->or_null || parsed->spelling->definition->never_null ? name : name.append("OrNull");
}

std::vector<std::string> aggregateFunctionNames() {
  std::vector<std::string> names;
  for (const auto& [name, spelling] : AggregateRegistry::instance().spellings()) names.push_back(name);
  return names;
}
}  // namespace stoa
