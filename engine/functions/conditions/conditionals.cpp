// if, multiIf and CASE, and the functions of NULLs that are built on them.
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/mixed_numbers.h"
#include "engine/functions/numbers/pairwise.h"

namespace stoa {
namespace {
/// Copies the marked rows of a flat or constant vector over those of `results`.
template <class T>
void overwrite(Buffer<T>& results, const Mask& marks, const Vector& values) {
  const Chunks<T> chunks(values);
  for (size_t start = 0; start < results.size(); start += kChunkRows) {
    const T* __restrict source = chunks.at(start);
    const UInt8* __restrict marked = marks.data() + start;
    T* __restrict out = results.data() + start;
    const size_t count = std::min(kChunkRows, results.size() - start);
    for (size_t i = 0; i < count; ++i) out[i] ^= (out[i] ^ source[i]) & static_cast<T>(T{0} - marked[i]);
  }
}

/// In each row, `valueOf(branch)` for the first branch whose condition holds. The last branch has none.
template <class T>
Vector blend(Vectors arguments, size_t rows, const std::function<Vector(const Vector& branch)>& value_of) {
  Buffer<T> results(rows, 0);
  overwrite(results, Mask(rows, 1), value_of(arguments.back()));
  for (size_t end = arguments.size() - 1; end > 0; end -= 2) {
    overwrite(results, markRows(arguments[end - 2]), value_of(arguments[end - 1]));
  }
  return Vector::flat(std::move(results));
}

Vector chooseNumbers(Vectors arguments, size_t rows) {
  const PhysicalType type = arguments.back().type();
  bool has_nulls = false;
  const std::function<Vector(const Vector&)> value_of = [&](const Vector& branch) {
    has_nulls |= branch.mayHaveNulls();
    return branch.isDictionary() ? flatten(branch) : branch;
  };
  const Vector values = dispatchWidth(widthOf(type), [&]<class T> { return blend<T>(arguments, rows, value_of); });
  if (!has_nulls) return values.reinterpret(type);
  return values.reinterpret(type).withNulls(
      blend<UInt8>(arguments, rows, [](const Vector& branch) { return Vector::flat(markNulls(branch)); }));
}

/// Puts the branches' values one after another and blends their positions, so that dictionaries stay dictionaries.
Vector chooseEntries(Vectors arguments, size_t rows) {
  std::vector<Vector> entries;
  size_t count = 0;
  bool any_flat = false;
  Vector codes = blend<UInt32>(arguments, rows, [&](const Vector& branch) {
    const auto first = static_cast<UInt32>(count);
    entries.push_back(branch.base());
    count += branch.base().size();
    any_flat |= branch.isFlat();
    if (branch.isConstant()) return Vector::constant(TypeId::UInt32, Value(first), rows);
    Selection positions(rows);
    UInt32* __restrict out = positions.data();
    const UInt32* __restrict own = branch.isFlat() ? nullptr : branch.codes();
    for (UInt32 row = 0; row < rows; ++row) out[row] = first + (own ? own[row] : row);
    return Vector::flat(std::move(positions));
  });
  const Vector values = concatenate(entries);
  return any_flat ? gather(values, codes.span<UInt32>()) : Vector::dictionary(std::move(codes), values);
}

/// The positions of the conditions and branches that constant conditions do not rule out.
std::vector<size_t> reachableArguments(const Call& call) {
  std::vector<size_t> kept;
  size_t next = 0;
  for (; next + 1 < call.size(); next += 2) {
    const Expression& condition = *call[next];
    if (!condition.isConstant()) {
      kept.insert(kept.end(), {next, next + 1});
    } else if (!condition.value.isNull() && condition.value != Value(0)) {
      ++next;
      break;
    }
  }
  kept.push_back(next);
  return kept;
}

/// To their supertype, except that UInt8s after a Bool become Bools.
DataType convertBranches(Call& call, std::span<const size_t> branches) {
  if (call.type(branches[0]).id() == TypeId::Bool) {
    std::vector<DataType> types;
    for (const size_t branch : branches) types.push_back(call.type(branch));
    if (const DataType shared = sharedType(types); shared.id() == TypeId::Bool) {
      for (const size_t branch : branches) call.convert(branch, shared);
    }
  }
  return call.convertToSupertype(branches).withLowCardinality(false);
}

bool differOnlyInZone(const DataType& one, const DataType& other) {
  return one.isTime() && one.id() == other.id() && one.scale() == other.scale() &&
         one.isNullable() == other.isNullable();
}

Binding bindMultiIf(Call& call) {
  call.expectCount(3, Call::kAnyNumber);
  if (call.size() % 2 == 0) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "Function {} takes pairs of a condition and a value, and then a last value", call.name());
  }
  std::vector<size_t> branches;
  for (size_t i = 0; i + 1 < call.size(); i += 2) {
    call.expectTypes(call.type(i).isNumber() || call.type(i).id() == TypeId::Nothing, "numbers as conditions");
    branches.push_back(i + 1);
  }
  branches.push_back(call.size() - 1);
  const std::vector<size_t> reachable = reachableArguments(call);
  const ExpressionPtr first = call[reachable[0]];
  const DataType result = convertBranches(call, branches);
  if (reachable.size() == 1) {
    const DataType own = first->type.withLowCardinality(false);
    return differOnlyInZone(own, result) ? makeCast(first, own, call.context())
                                         : makeCast(call[reachable[0]], result, call.context());
  }
  std::vector<ExpressionPtr> kept;
  for (const size_t position : reachable) kept.push_back(call[position]);
  call.arguments() = std::move(kept);
  return BoundFunction{.result = result,
                       .kernel = isNumber(result.physical()) ? chooseNumbers : chooseEntries,
                       .takes_dictionaries = true,
                       .branching = Branching::Cases};
}

Binding bindIf(Call& call) {
  call.expectCount(3);
  return bindMultiIf(call);
}

ExpressionPtr bindCaseWithExpression(Call& call) {
  call.expectCount(4, Call::kAnyNumber);
  std::vector<ExpressionPtr> cases(call.arguments().begin() + 1, call.arguments().end());
  for (size_t i = 0; i + 1 < cases.size(); i += 2) cases[i] = call.make("equals", {call[0], cases[i]});
  return call.make("multiIf", std::move(cases));
}

ExpressionPtr bindTransform(Call& call) {
  call.expectCount(3, 4);
  call.expectTypes(call.type(1).id() == TypeId::Array && call.type(2).id() == TypeId::Array,
                   "a value, two constant arrays and optionally a default");
  if (call.constant(1).list().size() != call.constant(2).list().size()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The arrays of function transform must have the same size");
  }
  const ExpressionPtr position = call.make("indexOf", {call[1], call[0]});
  return call.make("if", {position, call.make("arrayElement", {call[2], position}), call[call.size() == 4 ? 3 : 0]});
}

Binding bindNullTest(Call& call, bool wants_null) {
  call.expectCount(1);
  if (!call.type(0).isNullable()) return makeConstant(Value(!wants_null), TypeId::UInt8);
  return BoundFunction{TypeId::UInt8, [wants_null](Vectors arguments, size_t /*rows*/) {
                         Mask marks = markNulls(arguments[0]);
                         if (!wants_null) invertMarks(marks);
                         return Vector::flat(std::move(marks));
                       }};
}

Binding bindAssumeNotNull(Call& call) {
  call.expectCount(1);
  if (!call.type(0).isNullable()) return call[0];
  const DataType result = call.type(0).withNullable(false);
  return BoundFunction{result, [result](Vectors arguments, size_t rows) {
                         const Vector& values = arguments[0];
                         if (!values.nulls()) return values;
                         const Vector cases[] = {values.nullMap(),
                                                 Vector::constant(result, result.defaultValue(), rows),
                                                 values.withNulls({})};
                         return isNumber(values.type()) ? chooseNumbers(cases, rows) : chooseEntries(cases, rows);
                       }};
}

Binding bindToLowCardinality(Call& call) {
  call.expectCount(1);
  call.expectTypes(!call.type(0).isNested(), "a number, a string or a time");
  return makeCast(call[0], call.type(0).withLowCardinality(), call.context());
}

ExpressionPtr bindToNullable(Call& call) {
  call.expectCount(1);
  call.expectTypes(!call.type(0).isNested(), "a value that is no Array, Tuple or Map");
  return makeCast(call[0], call.type(0).withNullable(), call.context());
}

/// `if` drops LowCardinality, but the functions that are made of it keep that of their only varying argument.
ExpressionPtr keepLowCardinality(Call& call, const ExpressionPtr& result) {
  bool keeps = !result->type.isNested();
  size_t varying = 0;
  for (const ExpressionPtr& argument : call.arguments()) {
    if (argument->isConstant()) continue;
    ++varying;
    keeps &= argument->type.isLowCardinality();
  }
  return keeps && varying == 1 ? makeCast(result, result->type.withLowCardinality(true), call.context()) : result;
}

ExpressionPtr bindCoalesce(Call& call) {
  std::vector<ExpressionPtr> candidates;
  for (const ExpressionPtr& argument : call.arguments()) {
    if (argument->type.id() != TypeId::Nothing) candidates.push_back(argument);
    if (!argument->type.isNullable()) break;
  }
  if (candidates.empty()) return makeLiteral(Value());
  if (candidates.size() == 1) {
    return keepLowCardinality(call,
                              makeCast(candidates[0], candidates[0]->type.withLowCardinality(false), call.context()));
  }
  std::vector<ExpressionPtr> cases;
  for (const ExpressionPtr& candidate : std::span(candidates).first(candidates.size() - 1)) {
    cases.insert(cases.end(), {call.make("isNotNull", {candidate}), call.make("assumeNotNull", {candidate})});
  }
  cases.push_back(candidates.back());
  return keepLowCardinality(call, call.make("multiIf", std::move(cases)));
}

ExpressionPtr bindIfNull(Call& call) {
  call.expectCount(2);
  return bindCoalesce(call);
}

ExpressionPtr bindNullIf(Call& call) {
  call.expectCount(2);
  return keepLowCardinality(call,
                            call.make("if", {call.make("equals", call.arguments()), makeLiteral(Value()), call[0]}));
}

/// Between two columns it stays one call, which a join can take for a key.
Binding bindIsNotDistinctFrom(Call& call) {
  call.expectCount(2);
  ExpressionPtr equal = call.make("equals", call.arguments());
  if (!equal->type.isNullable()) return equal;
  if (!equal->isCall("equals") || equal->arguments[1]->isConstant() || equal->function->can_throw) {
    return call.make("ifNull",
                     {equal, call.make("and", {call.make("isNull", {call[0]}), call.make("isNull", {call[1]})})});
  }
  call.arguments() = equal->arguments;
  return BoundFunction{TypeId::UInt8, [equals = equal->function](Vectors arguments, size_t rows) {
                         Mask same = markNulls(arguments[0]);
                         keepMarks(same, markNulls(arguments[1]).data());
                         addMarks(same, markRows(applyFunction(*equals, arguments, rows)).data());
                         return Vector::flat(std::move(same));
                       }};
}
}  // namespace

void registerConditionals(FunctionRegistry& registry) {
  registry.add("if", "The second argument where the first is true, else the third.", bindIf).anyCase().seesNulls();
  registry.add("multiIf", "The value after the first true condition, else the last argument.", bindMultiIf)
      .alias("caseWithoutExpression")
      .seesNulls();
  registry
      .add("caseWithExpression", "CASE x WHEN a THEN b ... ELSE c END, as (x, a, b, ..., c).", bindCaseWithExpression)
      .seesNulls();
  registry
      .add("transform", "Maps the values in one array to those in another; others get the default, or stay.",
           bindTransform)
      .seesNulls();
  registry.add("isNull", "Whether the value is NULL.", [](Call& call) { return bindNullTest(call, true); })
      .anyCase()
      .seesNulls();
  registry.add("isNotNull", "Whether the value is not NULL.", [](Call& call) { return bindNullTest(call, false); })
      .seesNulls();
  registry.add("assumeNotNull", "The value without Nullable. NULL becomes the type's default.", bindAssumeNotNull)
      .seesNulls();
  registry.add("toLowCardinality", "The value as a LowCardinality type.", bindToLowCardinality).seesNulls();
  registry.add("toNullable", "The value as a Nullable type.", bindToNullable).seesNulls();
  registry.add("coalesce", "The first argument that is not NULL.", bindCoalesce).anyCase().seesNulls();
  registry.add("ifNull", "The first argument, or the second where that is NULL.", bindIfNull).anyCase().seesNulls();
  registry.add("nullIf", "The first argument, or NULL where it equals the second.", bindNullIf).anyCase().seesNulls();
  registry.add("isNotDistinctFrom", "Whether two values are equal or both NULL.", bindIsNotDistinctFrom).seesNulls();
  registry
      .add("isDistinctFrom", "Whether two values differ, counting NULL as a value.",
           [](Call& call) { return call.make("not", {call.make("isNotDistinctFrom", call.arguments())}); })
      .seesNulls();
}
}  // namespace stoa
