// Picks the conversion for a pair of types, and deals with Nullable and Nothing.
#include "engine/functions/casts/conversion.h"

#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
BoundFunction bindPlainConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (from.id() == TypeId::Nothing) {
    return {to, [to](Vectors /*in*/, size_t rows) { return Vector::constant(to, to.defaultValue(), rows); }};
  }
  if (to.id() == TypeId::Nothing) {
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert {} to Nothing, which has no values", from.name());
  }
  if (to.isString()) return bindPrinting(from, rules);
  if (from.isString()) return bindParsing(to, rules);
  if (to.isNested()) return bindNestedConversion(from, to, rules);
  if (from.isNested())
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Cannot convert {} to {}", from.name(), to.name());
  return bindNumberConversion(from, to, rules);
}

/// Values of both types are the same bytes.
bool isRelabelling(const DataType& from, const DataType& to) {
  if (from == to || (from.id() == TypeId::DateTime && to.id() == TypeId::DateTime)) return true;
  return from.physical() == to.physical() && to.isInteger() && to.id() != TypeId::Bool;
}

Vector withoutNulls(const Vector& column, const DataType& to) {
  if (!column.mayHaveNulls()) return column;
  const Vector flat = flatten(column);
  if (flat.nulls() && std::memchr(flat.nulls(), 1, flat.size())) {
    throw Error(ErrorCode::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                "Cannot convert NULL to {}, which is not Nullable. Replace it with ifNull first", to.name());
  }
  return flat.withNulls({});
}
}  // namespace

BoundFunction bindConversion(const DataType& from, const DataType& to, CastRules rules) {
  rules.or_null |= from.isString() && to.isNullable();
  BoundFunction bound{.result = rules.or_null ? to.withNullable() : to, .sees_nulls = true};
  if (isRelabelling(from.plain(), to.plain())) {
    bound.kernel = [](Vectors in, size_t /*rows*/) { return in[0]; };
    bound.monotonicity = alwaysIncreasing;
    bound.takes_dictionaries = true;
  } else {
    BoundFunction plain = bindPlainConversion(from.plain(), to.plain(), rules);
    plain.result = plain.result.withNullable(from.isNullable() || rules.or_null);
    bound.can_throw = plain.can_throw;
    bound.monotonicity = plain.monotonicity;
    bound.kernel = [plain = std::move(plain)](Vectors in, size_t rows) {
      return applyFunction(plain, in.first(1), rows);
    };
  }
  if (from.isNullable() && !bound.result.isNullable()) {
    bound.can_throw = true;
    bound.kernel = [convert = std::move(bound.kernel), to](Vectors in, size_t rows) {
      const Vector values = withoutNulls(in[0], to);
      return convert({&values, 1}, rows);
    };
  }
  return bound;
}

BoundFunction zeroForNull(BoundFunction parser) {
  parser.result = parser.result.plain();
  parser.kernel = [parse = std::move(parser.kernel)](Vectors in, size_t rows) { return parse(in, rows).withNulls({}); };
  return parser;
}
}  // namespace stoa
