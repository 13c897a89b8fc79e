// Picks the way from a sent type to a column's. Rare pairs of types go through text.
#include "engine/formats/input/typed/value_fitting.h"
#include <algorithm>
#include "common/text/column_parser.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/types/enum_names.h"
#include "common/types/tuple_fields.h"
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
Fitted misfit(size_t row, std::string_view value, const DataType& type) {
  return {.misfit = Misfit{row, fmt::format("{} is not a valid {}", quoteExcerpt(value), type.name())}};
}

/// A count that its own type does not allow is shown as a number.
std::string countText(const SentValues& sent, size_t row, const TextOptions& options) {
  const SentValues one{sent.type, sent.values.slice(row, 1)};
  const bool is_valid = !fitCounts(one, one.type, options).misfit && !one.type.isEnum();
  return formatValue(is_valid ? one.type : DataType::of(one.values.type()), one.values.valueAt(0), TextStyle::Plain,
                     options);
}

/// `numbers` have no NULLs of their own. The slots of `nulls` get the first value.
Fitted checkEnum(const Vector& numbers, const UInt8* nulls, const DataType& type) {
  Buffer<Int16> checked;
  checked.append(convertNumbers(numbers, PhysicalType::Int16).span<Int16>());
  for (size_t row = 0; row < checked.size(); ++row) {
    if (nulls && nulls[row]) checked[row] = type.enumValues()[0].number;
    if (!findEnumValue(type, checked[row])) return misfit(row, std::to_string(checked[row]), type);
  }
  return {convertNumbers(Vector::flat(std::move(checked)), type.physical())};
}

Fitted fitCountsAndExplain(const SentValues& sent, const DataType& type, const TextOptions& options) {
  const Fitted fitted = fitCounts(sent, type, options);
  if (fitted.misfit) return misfit(fitted.misfit->row, countText(sent, fitted.misfit->row, options), type);
  return type.isEnum() ? checkEnum(fitted.values.withNulls({}), sent.values.nulls(), type) : fitted;
}

Fitted fitThroughText(const SentValues& sent, const DataType& type, const TextOptions& options) {
  Vector values = sent.values;
  if (!sent.type.isStringOrFixedString()) {
    const Fitted valid = fitValues(sent, sent.type, options);
    if (valid.misfit) return valid;
    values = valid.values;
  }
  const auto writer =
      makeColumnWriter(sent.type, values.withNulls({}), TextStyle::Plain, {.time_zone = options.time_zone});
  const auto parser = makeColumnParser(type, options);
  TextBuffer written;
  for (size_t row = 0; row < values.size(); ++row) {
    if (sent.values.isNull(row)) {
      parser->appendDefault();
      continue;
    }
    written.clear();
    writer->write(row, written);
    const std::string_view text =
        sent.type.id() == TypeId::FixedString ? withoutPadding(written.view()) : written.view();
    if (!parser->append(text)) return misfit(row, text, type);
  }
  return {parser->finish()};
}

Fitted fitLists(const SentValues& sent, const DataType& type, const TextOptions& options) {
  const Vector packed = packLists(sent.values);
  const std::span<const ListRef> lists = packed.span<ListRef>();
  Fitted elements = fitValues({sent.type.children()[0], packed.children()[0]}, type.children()[0], options);
  if (elements.misfit) {
    const auto ends_before = [&](ListRef list) { return list.offset + list.size <= elements.misfit->row; };
    elements.misfit->row = std::partition_point(lists.begin(), lists.end(), ends_before) - lists.begin();
    return elements;
  }
  Buffer<ListRef> copy(0);
  copy.append(lists);
  return {Vector::list(std::move(copy), elements.values)};
}

Fitted fitTuples(const SentValues& sent, const DataType& type, const TextOptions& options) {
  std::vector<Vector> fields;
  for (const std::optional<size_t> source : matchFields(sent.type, type)) {
    const DataType& wanted = type.children()[fields.size()];
    const Fitted field =
        source ? fitValues({sent.type.children()[*source], sent.values.children()[*source]}, wanted, options)
               : Fitted{Vector::constant(wanted, wanted.defaultValue(), sent.values.size())};
    if (field.misfit) return field;
    fields.push_back(field.values);
  }
  return {Vector::structure(std::move(fields), sent.values.size())};
}

Fitted fitPlain(const SentValues& sent, const DataType& type, const TextOptions& options) {
  const DataType& from = sent.type;
  if (areCounts(from, type)) return fitCountsAndExplain(sent, type, options);
  if (from.isNested() && from.physical() == type.physical()) {
    return type.id() == TypeId::Tuple ? fitTuples(sent, type, options) : fitLists(sent, type, options);
  }
  if (from.isNested() ? !type.isString() : type.isNested() && !from.isString()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "{} cannot be converted to {}", from.name(), type.name());
  }
  if (from == type && (from.id() != TypeId::FixedString || !sent.values.nulls())) return {sent.values};
  if (from.id() == TypeId::FixedString && from.length() == sizeof(UInt128) &&
      type.physical() == PhysicalType::UInt128) {
    return {fromNetworkBytes(sent.values, type)};
  }
  return fitThroughText(sent, type, options);
}

/// A dictionary stays one.
Vector withoutNulls(const Vector& values) {
  if (values.isFlat()) return values.withNulls({});
  if (values.isConstant()) return Vector::constant(values.values().withNulls({}), values.size());
  return Vector::dictionary(values.codeVector(), values.values().withNulls({}));
}
}  // namespace

Fitted fitValues(const SentValues& sent, const DataType& type, const TextOptions& options) {
  if (sent.type.id() == TypeId::Nothing || sent.values.size() == 0) {
    return {Vector::constant(type, type.defaultValue(), sent.values.size())};
  }
  if (sent.type.isStringOrFixedString() && type.isString()) {
    return {type.isNullable() || !sent.values.mayHaveNulls() ? sent.values : withoutNulls(sent.values)};
  }
  const Vector flat = flatten(sent.values);
  Fitted fitted = fitPlain({sent.type.plain(), flat}, type.plain(), options);
  if (fitted.values) fitted.values = fitted.values.withNulls(type.isNullable() ? flat.nullMap() : Vector());
  return fitted;
}
}  // namespace stoa
