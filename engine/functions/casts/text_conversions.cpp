// Conversions to and from String and FixedString.
#include "common/text/column_parser.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/text/lenient_parsing.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/types/decimal.h"
#include "common/vectors/string_builder.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
[[noreturn]] void failParsing(std::string_view text, const DataType& to) {
  throw Error(
      parseErrorCode(to, text), "Cannot parse {} as {}{}", quoteExcerpt(text), to.name(),
      to.isNested() || to.isEnum() || to.id() == TypeId::Bool ? "" : ". A cast to a Nullable type gives NULL instead");
}

/// `parse(text, value)` returns whether it could.
template <class T, class Parse>
Kernel scalarParser(const DataType& to, bool or_null, const Parse& parse) {
  return [=, zero = zeroOf(to).as<T>()](Vectors in, size_t rows) {
    const auto* texts = in[0].data<std::string_view>();
    Buffer<T> values(rows);
    Buffer<UInt8> failed(rows);
    for (size_t row = 0; row < rows; ++row) {
      failed[row] = !parse(texts[row], values[row]);
      if (!failed[row]) continue;
      if (!or_null) failParsing(texts[row], to);
      values[row] = zero;
    }
    return Vector::flat(std::move(values)).withNulls(or_null ? Vector::flat(std::move(failed)) : Vector());
  };
}

template <class T>
Kernel numberParser(const DataType& to, const CastRules& rules) {
  const bool wraps = std::is_integral_v<T> && !rules.accurate && !rules.or_null;
  return scalarParser<T>(to, rules.or_null, [=](std::string_view text, T& value) {
    if (parseNumber(text, value)) return true;
    const std::optional<UInt64> wrapped = wraps ? parseWrappedInteger(text, std::is_signed_v<T>) : std::nullopt;
    value = static_cast<T>(wrapped.value_or(0));
    return wrapped.has_value();
  });
}

std::optional<Instant> parseTime(std::string_view text, const TimeZone& zone, TimeSyntax syntax, bool precise) {
  return syntax == TimeSyntax::Basic ? parseBasicTime(text, zone, precise)
                                     : parseBestEffortTime(text, zone, syntax == TimeSyntax::MonthFirst);
}

Kernel timeParser(const DataType& to, const CastRules& rules) {
  const TimeZone& zone = TimeZone::of(to, *rules.time_zone);
  if (to.id() == TypeId::DateTime) {
    return scalarParser<UInt32>(to, rules.or_null, [rules, &zone](std::string_view text, UInt32& value) {
      const std::optional<Instant> time = parseTime(text, zone, rules.time_syntax, false);
      if (time) value = clampToDateTime(time->seconds);
      return time.has_value();
    });
  }
  return scalarParser<Int64>(to, rules.or_null, [rules, &zone, to](std::string_view text, Int64& value) {
    const std::optional<Instant> time = parseTime(text, zone, rules.time_syntax, true);
    const std::optional<Int64> ticks = time ? time->ticks(to.scale()) : std::nullopt;
    if (time && !ticks && !rules.or_null) {
      throw Error(ErrorCode::DECIMAL_OVERFLOW, "The time {} is outside the range of {}", quoteExcerpt(text), to.name());
    }
    value = ticks.value_or(0);
    return ticks.has_value();
  });
}

template <class T>
Kernel dateParser(const DataType& to, const CastRules& rules) {
  return scalarParser<T>(to, rules.or_null, [zero = zeroOf(to).as<Int32>()](std::string_view text, T& value) {
    const std::optional<Int32> day = parseLenientDay(text, zero);
    if (day) value = std::is_same_v<T, UInt16> ? clampToDate(*day) : *day;
    return day.has_value();
  });
}

/// For the types that a conversion reads just as an import does.
Kernel strictParser(const DataType& to, const CastRules& rules) {
  const bool or_null = rules.or_null && !to.isNested();
  return [to, or_null, options = TextOptions{rules.time_zone}](Vectors in, size_t /*rows*/) {
    const auto parser = makeColumnParser(to.withNullable(or_null), options);
    for (const std::string_view text : in[0].span<std::string_view>()) {
      if (!parser->append(text)) or_null ? parser->appendDefault() : failParsing(text, to);
    }
    return parser->finish();
  };
}

Kernel parserFor(const DataType& to, const CastRules& rules) {
  if (to.isString()) return [](Vectors in, size_t /*rows*/) { return in[0]; };
  if (to.id() == TypeId::Date) return dateParser<UInt16>(to, rules);
  if (to.id() == TypeId::Date32) return dateParser<Int32>(to, rules);
  if (to.isTime()) return timeParser(to, rules);
  if (to.isDecimal()) return strictParser(widestDecimal(to.physical(), to.scale()), rules);
  if (!to.isNumber() || to.id() == TypeId::Bool) return strictParser(to, rules);
  return dispatchNumber(to.physical(), [&]<class T> { return numberParser<T>(to, rules); });
}

/// Sixteen fixed bytes are the value itself: an address in network order, or a UUID's halves as they lie in memory.
Kernel fromRawBytes(bool is_address) {
  return kernelOf([is_address](std::string_view bytes) {
    UInt128 value = 0;
    for (size_t index = 0; index < bytes.size(); ++index) {
      value |= UInt128{static_cast<UInt8>(bytes[index])} << 8 * (is_address ? sizeof(value) - 1 - index : index);
    }
    return value;
  });
}
}  // namespace

BoundFunction bindParsing(const DataType& from, const DataType& to, const CastRules& rules) {
  if (from.length() == sizeof(UInt128) && to.physical() == PhysicalType::UInt128) {
    return {to, fromRawBytes(to.id() == TypeId::IPv6)};
  }
  BoundFunction bound{to, parserFor(to, rules), !to.isString() && (!rules.or_null || to.isNested())};
  if (from.isString() || to.id() == TypeId::FixedString) return bound;
  bound.kernel = [parse = std::move(bound.kernel)](Vectors in, size_t rows) {
    const Vector texts = mapRows(in, rows, [](std::string_view bytes) { return withoutPadding(bytes); });
    return parse({&texts, 1}, rows);
  };
  return bound;
}

BoundFunction bindPrinting(const DataType& from, const CastRules& rules) {
  return bindWriting(from, TextStyle::Plain, {rules.time_zone});
}

BoundFunction bindWriting(const DataType& from, TextStyle style, const TextOptions& options) {
  return {TypeId::String, [=](Vectors in, size_t rows) {
            const auto writer = makeColumnWriter(from, in[0], style, options);
            StringBuilder results(rows);
            TextBuffer text;
            for (size_t row = 0; row < rows; ++row) {
              text.clear();
              writer->write(row, text);
              results.append(text.view());
            }
            return std::move(results).finish();
          }};
}
}  // namespace stoa
