// Takes an aggregate function's name apart, checks the call, and applies the combinators.
#include <algorithm>
#include <initializer_list>
#include <optional>
#include "common/suggest.h"
#include "common/types/value.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/combinators.h"

namespace stoa {
namespace {
/// Innermost first.
using Combinators = std::vector<const Combinator*>;

struct ParsedName {
  const AggregateRegistry::Spelling* spelling = nullptr;
  Combinators combinators;
};

std::optional<ParsedName> parseName(std::string_view name) {
  constexpr size_t kMaxCombinators = 8;
  ParsedName parsed;
  while ((parsed.spelling = AggregateRegistry::instance().find(name)) == nullptr) {
    const Combinator* combinator = lastCombinator(name);
    if (combinator == nullptr || parsed.combinators.size() == kMaxCombinators) return std::nullopt;
    parsed.combinators.insert(parsed.combinators.begin(), combinator);
    name.remove_suffix(combinator->suffix.size());
  }
  return parsed;
}

/// Removes If or Distinct so that the aggregation operator can apply it, unless one that it cannot pass stands outside.
bool takeOuter(Combinators& combinators, std::string_view suffix, std::initializer_list<std::string_view> passes) {
  const auto stops = [&](const Combinator* one) { return std::ranges::count(passes, one->suffix) == 0; };
  const auto found = std::find_if(combinators.rbegin(), combinators.rend(), stops);
  if (found == combinators.rend() || (*found)->suffix != suffix) return false;
  combinators.erase(std::next(found).base());
  return true;
}

/// Binds the function itself, and gives it SQL's treatment of NULLs and of no rows.
TypedAggregate bindWithNulls(const AggregateDefinition& definition, AggregateCall call) {
  if (!call.parameters.empty() && definition.max_parameters == 0) {
    throw Error(ErrorCode::AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS, "Aggregate function {} takes no parameters",
                call.name);
  }
  call.requireParameters(definition.min_parameters, definition.max_parameters);
  // Distinct rows may be counted over any number of columns.
  const bool counts_tuples = call.distinct && definition.name == "count";
  call.requireArguments(std::max<size_t>(definition.min_arguments, call.distinct ? 1 : 0),
                        counts_tuples ? AggregateDefinition::kAny : definition.max_arguments);
  const auto is_nothing = [](const DataType& type) { return type.id() == TypeId::Nothing; };
  if (!definition.never_null && std::ranges::any_of(call.arguments, is_nothing)) return alwaysNull();

  const bool skips_nulls = !definition.sees_nulls && std::ranges::any_of(call.arguments, &DataType::isNullable);
  for (DataType& type : call.arguments) type = definition.sees_nulls ? type.withLowCardinality(false) : type.plain();
  TypedAggregate typed = definition.bind(call);
  if (skips_nulls && !definition.never_null && !typed.result.isNested()) {
    typed = defaultIfEmpty(typed.function, typed.result.withNullable());
  } else if (typed.result.isEnum() || typed.result.id() == TypeId::FixedString) {  // A state's zeros are none of these.
    typed = defaultIfEmpty(typed.function, typed.result);
  }
  if (skips_nulls) typed.function = skipNulls(std::move(typed.function));
  return typed;
}

TypedAggregate bindCombined(const AggregateDefinition& definition, std::span<const Combinator* const> combinators,
                            const AggregateCall& call) {
  if (combinators.empty()) return bindWithNulls(definition, call);
  return combinators.back()->bind(call, [&](const AggregateCall& inner) {
    return bindCombined(definition, combinators.first(combinators.size() - 1), inner);
  });
}

void requireCount(std::string_view name, std::string_view what, size_t given, size_t least, size_t most) {
  if (given >= least && given <= most) return;
  const char* bound = least == most ? "" : given < least ? "at least " : "at most ";
  const size_t wanted = given < least ? least : most;
  throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} takes {}{} {}{}, not {}", name, bound,
              wanted, what, wanted == 1 ? "" : "s", given);
}
}  // namespace

void AggregateCall::require(bool accepted, size_t argument, std::string_view wanted) const {
  if (accepted) return;
  throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
              "Illegal type {} of argument {} of aggregate function {}: it takes {}", arguments[argument].name(),
              argument + 1, name, wanted);
}

void AggregateCall::requireArguments(size_t least, size_t most) const {
  const size_t most_given = most == AggregateDefinition::kAny ? most : most + conditions;
  requireCount(name, "argument", arguments.size() + conditions, least + conditions, most_given);
}

void AggregateCall::requireParameters(size_t least, size_t most) const {
  requireCount(name, "parameter", parameters.size(), least, most);
}

void AggregateCall::takeCondition() {
  requireArguments(1, AggregateDefinition::kAny);
  require(arguments.back().physical() == PhysicalType::UInt8, arguments.size() - 1, "a UInt8 condition last");
  arguments.pop_back();
  ++conditions;
}

Int128 AggregateCall::integerParameter(size_t index) const {
  const Value& given = parameters[index];
  if (given.kind() == Value::Kind::Unsigned || given.kind() == Value::Kind::Signed) return given.as<Int128>();
  throw Error(ErrorCode::BAD_ARGUMENTS, "Parameter {} of {} must be an integer", index + 1, name);
}

UInt64 AggregateCall::positiveParameter(size_t index, UInt64 otherwise) const {
  if (index >= parameters.size()) return otherwise;
  if (integerParameter(index) > 0) return parameters[index].as<UInt64>();
  throw Error(ErrorCode::BAD_ARGUMENTS, "Parameter {} of {} must be positive", index + 1, name);
}

std::string_view AggregateCall::stringParameter(size_t index) const {
  if (parameters[index].kind() == Value::Kind::String) return parameters[index].string();
  throw Error(ErrorCode::BAD_ARGUMENTS, "Parameter {} of {} must be a string", index + 1, name);
}

bool isAggregateFunction(std::string_view name) { return parseName(name).has_value(); }

BoundAggregate bindAggregate(AggregateCall call) {
  std::optional<ParsedName> parsed = parseName(call.name);
  if (!parsed) {
    throw Error(ErrorCode::UNKNOWN_AGGREGATE_FUNCTION, "Unknown aggregate function {}{}", call.name,
                suggestNearest(call.name, aggregateFunctionNames()));
  }
  Combinators& combinators = parsed->combinators;
  const auto repeats = [](const Combinator* one, const Combinator* next) {
    return one == next && one->suffix != "Array";
  };
  if (std::ranges::adjacent_find(combinators, repeats) != combinators.end()) {
    throw Error(ErrorCode::ILLEGAL_AGGREGATION, "Aggregate function {} has the same combinator twice", call.name);
  }
  const AggregateDefinition& definition = *parsed->spelling->definition;
  if (parsed->spelling->distinct) combinators.insert(combinators.begin(), lastCombinator("Distinct"));

  BoundAggregate bound{.name = definition.name, .order_sensitive = definition.order_sensitive};
  // As in ClickHouse, sumIfOrNull is sumOrNullIf, but countIfOrNull is NULL only where no row is even tested.
  bound.filtered = takeOuter(combinators, "If", {"Distinct", definition.never_null ? "" : "OrNull"});
  if (bound.filtered) call.takeCondition();
  while (takeOuter(combinators, "Distinct", {"OrNull", "OrDefault"})) call.distinct = true;
  bound.distinct = call.distinct && !(definition.ignores_duplicates && combinators.empty());
  for (const Combinator* combinator : combinators) bound.name += combinator->suffix;
  TypedAggregate typed = bindCombined(definition, combinators, call);
  bound.function = std::move(typed.function);
  bound.result = std::move(typed.result);
  return bound;
}

BoundAggregate bindAggregate(std::string_view name, std::span<const Value> parameters,
                             std::span<const DataType> arguments, bool distinct) {
  return bindAggregate({name, parameters, {arguments.begin(), arguments.end()}, distinct});
}

TypedAggregate bindPlain(std::string_view name, std::vector<DataType> arguments) {
  return bindWithNulls(*AggregateRegistry::instance().find(name)->definition, {name, {}, std::move(arguments)});
}

std::string withNullForEmpty(std::string name) {
  const std::optional<ParsedName> parsed = parseName(name);
  if (!parsed || parsed->spelling->definition->never_null || name.ends_with("OrNull")) return name;
  return name.append("OrNull");
}
}  // namespace stoa
