// Conversions between arrays, tuples and maps, element by element.
#include <optional>
#include "common/types/tuple_fields.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/casts/conversion.h"

namespace stoa {
namespace {
bool isList(const DataType& type) { return type.physical() == PhysicalType::List; }

Vector convertChild(const BoundFunction& conversion, const Vector& child) {
  return flatten(conversion.kernel({&child, 1}, child.size()));
}

BoundFunction convertLists(const DataType& from, const DataType& to, const CastRules& rules) {
  const DataType& source = from.children()[0];
  const DataType& target = to.children()[0];
  if (source.isNested() && !target.isNested() && !target.isString()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "Cannot convert {} to {}: they differ in depth", from.name(), to.name());
  }
  const BoundFunction elements = bindConversion(source, target, rules);
  return {.result = to,
          .kernel =
              [elements](Vectors in, size_t /*rows*/) {
                const Vector packed = packLists(in[0]);  // Elements that no row uses must not raise errors.
                Buffer<ListRef> lists;
                lists.append(packed.span<ListRef>());
                return Vector::list(std::move(lists), convertChild(elements, packed.children()[0]));
              },
          .can_throw = elements.can_throw};
}

BoundFunction convertTuples(const DataType& from, const DataType& to, const CastRules& rules) {
  std::vector<std::function<Vector(const Vector&)>> fields;
  bool can_throw = false;
  for (const std::optional<size_t> source : matchFields(from, to)) {
    const DataType& target = to.children()[fields.size()];
    if (!source) {
      fields.emplace_back([target](const Vector& tuples) {
        return flatten(Vector::constant(target, target.defaultValue(), tuples.size()));
      });
      continue;
    }
    const BoundFunction conversion = bindConversion(from.children()[*source], target, rules);
    can_throw |= conversion.can_throw;
    fields.emplace_back([=](const Vector& tuples) { return convertChild(conversion, tuples.children()[*source]); });
  }
  return {.result = to,
          .kernel =
              [fields = std::move(fields)](Vectors in, size_t rows) {
                std::vector<Vector> columns;
                columns.reserve(fields.size());
                for (const auto& field : fields) columns.push_back(field(in[0]));
                return Vector::structure(std::move(columns), rows);
              },
          .can_throw = can_throw};
}
}  // namespace

BoundFunction bindNestedConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (isList(from) && isList(to)) return convertLists(from, to, rules);
  if (from.id() == TypeId::Tuple && to.id() == TypeId::Tuple) return convertTuples(from, to, rules);
  throw Error(ErrorCode::TYPE_MISMATCH, "Cannot convert {} to {}", from.name(), to.name());
}
}  // namespace stoa
