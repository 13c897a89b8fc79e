// Conversions to and from String.
#include "common/text/column_parser.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/text/lenient_parsing.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/vectors/string_builder.h"
#include "engine/functions/casts/conversion.h"

namespace stoa {
namespace {
[[noreturn]] void failParsing(std::string_view text, const DataType& to) {
  throw Error(parseErrorCode(to, text), "Cannot parse {} as {}{}", quoteExcerpt(text), to.name(),
              to.isNested() || to.id() == TypeId::Bool ? "" : ". A cast to a Nullable type gives NULL instead");
}

/// `parse(text, value)` returns whether it could.
template <class T, class Parse>
Kernel scalarParser(const DataType& to, bool or_null, Parse parse) {
  return [=](Vectors in, size_t rows) {
    const auto* texts = in[0].data<std::string_view>();
    Buffer<T> values(rows);
    Buffer<UInt8> failed(rows);
    for (size_t row = 0; row < rows; ++row) {
      failed[row] = !parse(texts[row], values[row]);
      if (!failed[row]) continue;
      if (!or_null) failParsing(texts[row], to);
      values[row] = 0;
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

Kernel timeParser(const DataType& to, const CastRules& rules) {
  const auto parse = rules.basic_times ? parseBasicTime : parseBestEffortTime;
  const TimeZone& zone = TimeZone::of(to, *rules.time_zone);
  return scalarParser<UInt32>(to, rules.or_null, [parse, &zone](std::string_view text, UInt32& value) {
    const std::optional<Int64> time = parse(text, zone);
    value = clampToDateTime(time.value_or(0));
    return time.has_value();
  });
}

Kernel nestedParser(const DataType& to, const CastRules& rules) {
  return [to, options = TextOptions{rules.time_zone}](Vectors in, size_t /*rows*/) {
    const auto parser = makeColumnParser(to, options);
    for (const std::string_view text : in[0].span<std::string_view>()) {
      if (!parser->append(text)) failParsing(text, to);
    }
    return parser->finish();
  };
}

Kernel parserFor(const DataType& to, const CastRules& rules) {
  if (to.isNested()) return nestedParser(to, rules);
  if (to.id() == TypeId::Bool) return scalarParser<UInt8>(to, rules.or_null, parseBool);
  if (to.id() == TypeId::Date) {
    return scalarParser<UInt16>(to, rules.or_null, [](std::string_view text, UInt16& value) {
      const std::optional<Int32> day = parseLenientDay(text);
      value = clampToDate(day.value_or(0));
      return day.has_value();
    });
  }
  if (to.id() == TypeId::DateTime) return timeParser(to, rules);
  return dispatchNumber(to.physical(), [&]<class T> { return numberParser<T>(to, rules); });
}
}  // namespace

BoundFunction bindParsing(const DataType& to, const CastRules& rules) {
  return {.result = to, .kernel = parserFor(to, rules), .can_throw = !rules.or_null || to.isNested()};
}

BoundFunction bindPrinting(const DataType& from, const CastRules& rules) {
  return {TypeId::String, [from, options = TextOptions{rules.time_zone}](Vectors in, size_t rows) {
            const auto writer = makeColumnWriter(from, in[0], TextStyle::Plain, options);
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
