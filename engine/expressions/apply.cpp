// Runs one function, and takes constants, dictionaries and NULLs off its hands.
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
/// Computes only the rows that `nulls` does not mark, and gives the others the default.
Vector runBesideNulls(const BoundFunction& function, std::vector<Vector> arguments, const Mask& nulls) {
  Mask present(nulls.size(), 1);
  removeMarks(present, nulls.data());
  const Selection selected = selectMarked(present);
  if (selected.size() == nulls.size()) return function.kernel(arguments, nulls.size());
  const Vector filler = Vector::constant(function.result, function.result.defaultValue(), 1);
  if (selected.empty()) return Vector::constant(filler, nulls.size());
  for (Vector& argument : arguments) argument = gather(argument, selected);
  const Vector pieces[] = {function.kernel(arguments, selected.size()), filler};
  return spread(concatenate(pieces), selected, nulls.size(), selected.size());
}

/// Gives NULL where any argument is NULL. The arguments are flat or constant.
Vector runStrict(const BoundFunction& function, std::vector<Vector> arguments, size_t rows) {
  Mask nulls(rows, 0);
  for (Vector& argument : arguments) {
    if (!argument.mayHaveNulls()) continue;
    addMarks(nulls, argument.isFlat() ? argument.nulls() : markNulls(argument).data());
    const Vector bare = argument.base().withNulls({});
    argument = argument.isFlat() ? bare : Vector::constant(bare, rows);
  }
  if (function.can_throw || !function.result.isNullable()) return runBesideNulls(function, std::move(arguments), nulls);
  const Vector result = flatten(function.kernel(arguments, rows));
  if (result.nulls()) addMarks(nulls, result.nulls());
  return result.withNulls(Vector::flat(std::move(nulls)));
}

Vector runOnRows(const BoundFunction& function, std::vector<Vector> arguments, size_t rows) {
  for (Vector& argument : arguments) {
    if (argument.isDictionary() && !function.takes_dictionaries) argument = flatten(argument);
  }
  if (!arguments.empty() && std::ranges::all_of(arguments, &Vector::isConstant)) arguments[0] = flatten(arguments[0]);
  if (function.sees_nulls || std::ranges::none_of(arguments, &Vector::mayHaveNulls)) {
    return function.kernel(arguments, rows);
  }
  return runStrict(function, std::move(arguments), rows);
}

Vector runOnce(const BoundFunction& function, Vectors constants, size_t rows) {
  std::vector<Vector> values;
  values.reserve(constants.size());
  for (const Vector& constant : constants) values.push_back(Vector::constant(constant, 1));
  return Vector::constant(runOnRows(function, std::move(values), 1), rows);
}

/// An argument that is a dictionary, if all others are constants or dictionaries with the very same codes.
const Vector* sharedDictionary(Vectors arguments) {
  const Vector* shared = nullptr;
  for (const Vector& argument : arguments) {
    if (argument.isConstant()) continue;
    if (argument.isFlat()) return nullptr;
    if (!shared) shared = &argument;
    if (argument.codes() != shared->codes() || argument.values().size() != shared->values().size()) return nullptr;
  }
  return shared;
}

/// The result keeps the codes if it can, so that a whole tree over one dictionary runs once per entry.
Vector runOnEntries(const BoundFunction& function, Vectors arguments, const Vector& shared) {
  std::vector<Vector> fields;
  for (const Vector& argument : arguments) {
    if (argument.isDictionary()) fields.push_back(argument.values());
  }
  Vector entries = Vector::dictionary(shared.codeVector(), Vector::structure(std::move(fields), shared.values().size()),
                                      shared.allEntriesUsed());
  if (!shared.allEntriesUsed() && (function.can_throw || shared.values().size() > shared.size())) {
    entries = dropUnusedEntries(entries);
  }
  const size_t count = entries.values().size();
  const Vector* next_field = entries.values().children().data();
  std::vector<Vector> values;
  values.reserve(arguments.size());
  for (const Vector& argument : arguments) {
    values.push_back(argument.isDictionary() ? *next_field++ : Vector::constant(argument, count));
  }
  const Vector results = flatten(runOnRows(function, std::move(values), count));
  return Vector::dictionary(entries.codeVector(), results, entries.allEntriesUsed());
}
}  // namespace

Vector applyFunction(const BoundFunction& function, Vectors arguments, size_t rows) {
  if (rows == 0) return Vector::fromValues(function.result, {});
  if (function.deterministic) {
    if (std::ranges::all_of(arguments, &Vector::isConstant)) return runOnce(function, arguments, rows);
    if (const Vector* shared = sharedDictionary(arguments)) return runOnEntries(function, arguments, *shared);
  }
  return runOnRows(function, {arguments.begin(), arguments.end()}, rows);
}
}  // namespace stoa
