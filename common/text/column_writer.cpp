// A writer is a tree of closures, built once for a vector, so that a row costs no decision about types or styles.
#include "common/text/column_writer.h"

#include <cmath>
#include "common/text/address_text.h"
#include "common/text/decimal_text.h"
#include "common/text/escaping.h"
#include "common/text/scalar_writing.h"
#include "common/time/instant.h"
#include "common/time/time_zone.h"
#include "common/types/enum_names.h"
#include "common/types/value.h"

namespace stoa {
namespace {
using WriterPtr = std::unique_ptr<ColumnWriter>;

template <class Write>
WriterPtr writerOf(Write write) {
  class Writer final : public ColumnWriter {
   public:
    explicit Writer(Write write) : write_(std::move(write)) {}
    void write(size_t row, TextBuffer& out) const override { write_(row, out); }

   private:
    Write write_;
  };
  return std::make_unique<Writer>(std::move(write));
}

/// `write(value, char*)` is one of scalar_writing.h, or like them. A `quote` of 0 means none.
template <class T, class Write>
WriterPtr scalarWriter(const Vector& column, char quote, Write write) {
  return writerOf([column, quote, write](size_t row, TextBuffer& out) {
    out.appendWith(kMaxScalarBytes + 2, [&](char* at) {
      const int quoted = quote ? 1 : 0;
      *at = quote;
      at = write(column.data<T>()[row], at + quoted);
      *at = quote;
      return at + quoted;
    });
  });
}

template <class Write>
WriterPtr stringWriter(const Vector& column, Write write) {
  return writerOf([column, write](size_t row, TextBuffer& out) { write(column.data<std::string_view>()[row], out); });
}

/// Passes what `inner` writes through `quote(text, out)`.
template <class Quote>
WriterPtr requoted(WriterPtr inner, Quote quote) {
  return writerOf(
      [inner = std::move(inner), quote, text = std::make_unique<TextBuffer>()](size_t row, TextBuffer& out) {
        text->clear();
        inner->write(row, *text);
        quote(text->view(), out);
      });
}

struct JsonQuoter {
  bool escape_slashes;
  void operator()(std::string_view text, TextBuffer& out) const { writeJsonString(text, out, escape_slashes); }
};

/// What stands around and between the items of a nested value.
struct Punctuation {
  std::string open;
  std::string separator;
  std::string close;
  std::string empty;
};

class WriterBuilder {
 public:
  WriterBuilder(TextStyle style, const TextOptions& options, size_t depth)
      : style_(style), options_(options), depth_(depth) {}

  WriterPtr build(const DataType& type, const Vector& column) const {
    if (style_ == TextStyle::JsonString && (!type.isString() || type.isNullable())) {
      return requoted(WriterBuilder(TextStyle::Plain, options_, depth_).build(type, column), jsonQuoter());
    }
    if (!column.isFlat()) {
      return writerOf([column, values = build(type, column.values())](size_t row, TextBuffer& out) {
        values->write(column.baseRow(row), out);
      });
    }
    WriterPtr values = type.isNested() ? nested(type, column) : scalar(type, column);
    if (!column.nulls()) return values;
    return writerOf([column, values = std::move(values), null = nullText()](size_t row, TextBuffer& out) {
      column.nulls()[row] ? out.append(null) : values->write(row, out);
    });
  }

 private:
  bool isJson() const { return style_ == TextStyle::Json || style_ == TextStyle::IndentedJson; }
  JsonQuoter jsonQuoter() const { return {options_.json_escape_forward_slashes}; }
  char textQuote() const { return style_ == TextStyle::Quoted ? '\'' : isJson() || style_ == TextStyle::Csv ? '"' : 0; }

  std::string nullText() const {
    if (isJson()) return "null";
    if (style_ == TextStyle::Plain) return "ᴺᵁᴸᴸ";
    if (style_ == TextStyle::Quoted) return "NULL";
    return style_ == TextStyle::Csv ? options_.csv_null : options_.tsv_null;
  }

  WriterPtr scalar(const DataType& type, const Vector& column) const {
    switch (type.id()) {
      case TypeId::Nothing:
        return writerOf([null = nullText()](size_t /*row*/, TextBuffer& out) { out.append(null); });
      case TypeId::Bool:
        return writerOf(
            [column](size_t row, TextBuffer& out) { out.append(column.data<UInt8>()[row] ? "true" : "false"); });
      case TypeId::String:
      case TypeId::FixedString:
        return string(column);
      case TypeId::Enum8:
      case TypeId::Enum16:
        return enumeration(type, column);
      case TypeId::Decimal:
        return dispatchDecimal(column.type(), [&]<class T> { return decimal<T>(type.scale(), column); });
      case TypeId::UUID:
        return scalarWriter<UInt128>(column, textQuote(), writeUuid);
      case TypeId::IPv4:
        return scalarWriter<UInt32>(column, textQuote(), writeIPv4);
      case TypeId::IPv6:
        return scalarWriter<UInt128>(column, textQuote(), writeIPv6);
      case TypeId::Date32:
        return scalarWriter<Int32>(column, textQuote(), writeDate);
      case TypeId::DateTime64:
        return dateTime<Int64>(type, column);
      case TypeId::Date:
        return scalarWriter<UInt16>(column, textQuote(), writeDate);
      case TypeId::DateTime:
        return dateTime<UInt32>(type, column);
      default:
        return dispatchNumber(column.type(), [&]<class T> { return number<T>(column); });
    }
  }

  template <class T>
  WriterPtr number(const Vector& column) const {
    const bool quoted = std::is_integral_v<T> && sizeof(T) == 8 && isJson() && options_.json_quote_64bit_integers;
    WriterPtr digits =
        scalarWriter<T>(column, quoted ? '"' : 0, [](T value, char* out) { return writeNumber(value, out); });
    if constexpr (std::is_floating_point_v<T>) {
      if (isJson()) return jsonFloat<T>(column, std::move(digits));
    }
    return digits;
  }

  template <class T>
  WriterPtr decimal(int scale, const Vector& column) const {
    return scalarWriter<T>(column, isJson() && options_.json_quote_decimals ? '"' : 0,
                           [scale, zeros = options_.decimal_trailing_zeros](T digits, char* out) {
                             return writeDecimal(digits, scale, zeros, out);
                           });
  }

  /// A constant that is only compared with the type may have no name, and then shows its number.
  WriterPtr enumeration(const DataType& type, const Vector& column) const {
    Buffer<std::string_view> names;
    for (const EnumValue& value : type.enumValues()) names.append(std::string_view(value.name));
    return writerOf([type, column, name = string(Vector::strings(std::move(names), {}))](size_t row, TextBuffer& out) {
      const Int16 number = type.id() == TypeId::Enum8 ? Int16{column.data<Int8>()[row]} : column.data<Int16>()[row];
      const EnumValue* value = findEnumValue(type, number);
      value ? name->write(value - type.enumValues().data(), out) : out.append(formatNumber(number));
    });
  }

  /// JSON has no infinity and no NaN.
  template <class T>
  WriterPtr jsonFloat(const Vector& column, WriterPtr digits) const {
    return writerOf(
        [column, digits = std::move(digits), quote = options_.json_quote_denormals](size_t row, TextBuffer& out) {
          const T value = column.data<T>()[row];
          if (std::isfinite(value)) return digits->write(row, out);
          if (!quote) return out.append("null");
          out.append(std::signbit(value) ? "\"-" : "\"");
          out.append(std::isnan(value) ? "nan\"" : "inf\"");
        });
  }

  WriterPtr string(const Vector& column) const {
    if (isJson() || style_ == TextStyle::JsonString) return stringWriter(column, jsonQuoter());
    if (style_ == TextStyle::Escaped) return stringWriter(column, writeEscaped);
    if (style_ == TextStyle::Csv) return stringWriter(column, writeCsvString);
    if (style_ == TextStyle::Quoted) {
      return stringWriter(column, [](std::string_view text, TextBuffer& out) { writeQuoted(text, out); });
    }
    return stringWriter(column, [](std::string_view text, TextBuffer& out) { out.append(text); });
  }

  template <class T>
  WriterPtr dateTime(const DataType& type, const Vector& column) const {
    const int scale = type.scale();
    if (options_.date_time_output == TextOptions::DateTimeOutput::UnixTimestamp) {
      return scalarWriter<T>(column, textQuote(),
                             [scale](T ticks, char* out) { return writeDecimal(ticks, scale, true, out); });
    }
    const bool iso = options_.date_time_output == TextOptions::DateTimeOutput::Iso;
    const TimeZone* zone =
        iso ? &TimeZone::utc() : &TimeZone::of(type, options_.time_zone ? *options_.time_zone : TimeZone::utc());
    const auto within_calendar = [](Int64 time) {
      return std::clamp(time, Instant::kFirstSecond, Instant::kLastSecond);
    };
    return scalarWriter<T>(column, textQuote(), [=, unit = static_cast<Int64>(powerOfTen(scale))](T ticks, char* out) {
      const Int64 seconds = scale == 0 ? ticks : floorDivide(ticks, unit);
      char* end = writeDateTime(within_calendar(zone->toLocal(within_calendar(seconds))), out);
      end = writeFraction(static_cast<UInt64>(ticks) - static_cast<UInt64>(seconds) * unit, scale, end);
      if (!iso) return end;
      out[std::string_view("2024-03-05").size()] = 'T';
      *end = 'Z';
      return end + 1;
    });
  }

  WriterPtr nested(const DataType& type, const Vector& column) const {
    if (style_ == TextStyle::Csv) {
      // A tuple's fields become columns of their own. Anything else is a SQL literal in a string.
      if (type.id() != TypeId::Tuple || type.children().empty()) {
        return requoted(WriterBuilder(TextStyle::Quoted, options_, depth_).nested(type, column), writeCsvString);
      }
      return tuple(type, column, *this, {.separator = {options_.csv_delimiter}});
    }
    const WriterBuilder inner(isJson() ? style_ : TextStyle::Quoted, options_, depth_ + 1);
    if (type.id() == TypeId::Tuple) {
      return tuple(type, column, inner, punctuation(!isJson() ? "()" : type.fieldNames().empty() ? "[]" : "{}", true));
    }
    const DataType& element = type.children()[0];
    const Vector& elements = column.children()[0];
    if (type.id() == TypeId::Map) return list(column, inner.mapEntry(element, elements), punctuation("{}", true));
    return list(column, inner.build(element, elements), punctuation("[]", element.isNested()));
  }

  Punctuation punctuation(std::string_view brackets, bool may_spread) const {
    const bool spread = may_spread && style_ == TextStyle::IndentedJson;
    const auto line = [&](size_t depth) { return spread ? '\n' + std::string(depth, '\t') : ""; };
    return {brackets[0] + line(depth_ + 1), ',' + line(depth_ + 1), line(depth_) + brackets[1], std::string(brackets)};
  }
  std::string colon() const { return style_ == TextStyle::IndentedJson ? ": " : ":"; }

  static WriterPtr list(const Vector& column, WriterPtr elements, Punctuation marks) {
    return writerOf([column, elements = std::move(elements), marks = std::move(marks)](size_t row, TextBuffer& out) {
      const ListRef range = column.data<ListRef>()[row];
      for (UInt32 index = 0; index < range.size; ++index) {
        out.append(index == 0 ? marks.open : marks.separator);
        elements->write(range.offset + index, out);
      }
      out.append(range.size == 0 ? marks.empty : marks.close);
    });
  }

  WriterPtr tuple(const DataType& type, const Vector& column, const WriterBuilder& inner,
                  const Punctuation& marks) const {
    std::vector<std::pair<std::string, WriterPtr>> fields;
    for (size_t index = 0; index < type.children().size(); ++index) {
      std::string before = index == 0 ? marks.open : marks.separator;
      if (isJson() && !type.fieldNames().empty()) {
        before += formatValue(TypeId::String, Value(type.fieldNames()[index]), TextStyle::Json, options_) + colon();
      }
      fields.emplace_back(std::move(before), inner.build(type.children()[index], column.children()[index]));
    }
    std::string after = fields.empty() ? marks.open.substr(0, marks.open.find('\t')) + marks.close : marks.close;
    return writerOf([fields = std::move(fields), after = std::move(after)](size_t row, TextBuffer& out) {
      for (const auto& [before, field] : fields) {
        out.append(before);
        field->write(row, out);
      }
      out.append(after);
    });
  }

  WriterPtr mapEntry(const DataType& type, const Vector& entries) const {
    const WriterBuilder keys(isJson() ? TextStyle::JsonString : style_, options_, depth_);
    WriterPtr key = keys.build(type.children()[0], entries.children()[0]);
    return writerOf([key = std::move(key), between = colon(), value = build(type.children()[1], entries.children()[1])](
                        size_t row, TextBuffer& out) {
      key->write(row, out);
      out.append(between);
      value->write(row, out);
    });
  }

  TextStyle style_;
  const TextOptions& options_;
  size_t depth_;  // Tabs before the line on which the value starts.
};
}  // namespace

std::unique_ptr<ColumnWriter> makeColumnWriter(const DataType& type, const Vector& column, TextStyle style,
                                               const TextOptions& options) {
  constexpr size_t kDepthOfJsonFields = 3;
  return WriterBuilder(style, options, kDepthOfJsonFields).build(type, column);
}

std::string formatValue(const DataType& type, const Value& value, TextStyle style, const TextOptions& options) {
  TextBuffer out;
  makeColumnWriter(type, Vector::fromValues(type, {&value, 1}), style, options)->write(0, out);
  return std::string(out.view());
}
}  // namespace stoa
