// Measuring, joining, padding and changing the case of strings.
#include "common/text/ascii.h"
#include "common/text/utf8.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;

UInt64 lengthOf(size_t size) { return size; }
UInt8 isEmpty(size_t size) { return size == 0; }
UInt8 isNotEmpty(size_t size) { return size > 0; }

/// A function of the size of a string, array or map.
template <auto kOfSize>
BoundFunction bindSize(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  call.expectTypes(type.isStringOrFixedString() || type.physical() == PhysicalType::List, "a String, Array or Map");
  using Result = decltype(kOfSize(0));
  const DataType result = DataType::of(physicalTypeOf<Result>());
  if (type.isStringOrFixedString()) return {result, kernelOf([](Text text) { return kOfSize(text.size()); })};
  return {result, [](Vectors arguments, size_t rows) {
            Buffer<Result> results(rows);
            std::ranges::transform(arguments[0].span<ListRef>(), results.begin(), kOfSize, &ListRef::size);
            return Vector::flat(std::move(results));
          }};
}

/// A FixedString, UUID or IP address is empty if all its bytes are zero.
template <auto kOfSize>
Binding bindEmptiness(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  if (type.id() == TypeId::FixedString)
    return vectorize([](Text text) noexcept { return kOfSize(text.find_first_not_of('\0') != Text::npos); })(call);
  if (type.id() != TypeId::UUID && type.id() != TypeId::IPv4 && type.id() != TypeId::IPv6)
    return bindSize<kOfSize>(call);
  return call.make(kOfSize(0) ? "equals" : "notEquals", {call[0], makeConstant(type.defaultValue(), type)});
}

Vector join(Vectors parts, size_t rows) {
  const std::vector<Reader<Text>> readers(parts.begin(), parts.end());
  StringBuilder strings(rows);
  for (size_t row = 0; row < rows; ++row) {
    size_t bytes = 0;
    for (const Reader<Text>& part : readers) bytes += part[row].size();
    strings.appendWith(bytes, [&](char* out) {
      for (const Reader<Text>& part : readers) out = std::copy_n(part[row].data(), part[row].size(), out);
      return bytes;
    });
  }
  return std::move(strings).finish();
}

Binding bindConcat(Call& call) {
  const auto all_are = [&](TypeId id) {
    return call.size() > 1 && std::ranges::all_of(call.types(), [&](const DataType& type) { return type.id() == id; });
  };
  if (all_are(TypeId::Array)) return call.make("arrayConcat", call.arguments());
  if (all_are(TypeId::Map)) return call.make("mapConcat", call.arguments());
  if (all_are(TypeId::Tuple)) return call.make("tupleConcat", call.arguments());
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.size() == 1 || call.type(i).id() != TypeId::FixedString) call.convert(i, TypeId::String);
  }
  if (call.size() == 1) return call[0];
  return BoundFunction{TypeId::String, join};
}

ExpressionPtr bindConcatWithSeparator(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  call.expectTypes(call.type(0).isStringOrFixedString(), "a String and the values to put it between");
  std::vector<ExpressionPtr> parts;
  for (size_t i = 1; i < call.size(); ++i) parts.insert(parts.end(), {call[i], call[0]});
  if (!parts.empty()) parts.pop_back();
  return call.make("concat", std::move(parts));
}

template <char (*kConvert)(char)>
Signature byteForByte() {
  const auto kernel = [](Vectors arguments, size_t rows) {
    StringBuilder strings(rows);
    for (const Text text : arguments[0].span<Text>()) {
      strings.appendWith(text.size(), [text](char* __restrict out) {
        for (size_t i = 0; i < text.size(); ++i) out[i] = kConvert(text[i]);
        return text.size();
      });
    }
    return std::move(strings).finish();
  };
  return {{PhysicalType::String}, {TypeId::String, kernel}};
}

void capitalizeWords(Text text, std::string& out) {
  bool in_word = false;
  for (const char byte : text) {
    out += in_word ? toLowerAscii(byte) : toUpperAscii(byte);
    in_word = isAsciiAlphanumeric(byte);
  }
}

Signature reversal(Units units) {
  return vectorizeInfallible([units](Text text, std::string& out) {
    out.resize(text.size());
    while (!text.empty()) {
      const Text first = units.prefix(text, 1);
      text.remove_prefix(first.size());
      first.copy(out.data() + text.size(), first.size());
    }
  });
}

Binding bindReverse(Call& call) {
  if (call.size() == 1 && call.type(0).id() == TypeId::Array) return call.make("arrayReverse", call.arguments());
  if (call.size() != 1 || call.type(0).id() != TypeId::Tuple) return keepingWidth(reversal(kBytes))(call);
  std::vector<ExpressionPtr> fields;
  for (size_t index = call.type(0).children().size(); index > 0; --index)
    fields.push_back(call.make("tupleElement", {call[0], makeLiteral(Value(index))}));
  return call.make("tuple", std::move(fields));
}

void appendRepeated(Text text, Int64 times, std::string& out) {
  constexpr Int64 kMaxTimes = 1'000'000;
  if (times > kMaxTimes) {
    throw Error(ErrorCode::TOO_LARGE_STRING_SIZE,
                "Too many times to repeat a string or its padding ({}), maximum is {}", times, kMaxTimes);
  }
  checkStringSize(text.size() * std::max<Int64>(times, 0));
  for (; times > 0; --times) out += text;
}

Signature padding(Units units, bool on_left) {
  const auto pad = [=](Text text, Int64 length, Text filler, std::string& out) {
    if (length < 0)
      throw Error(ErrorCode::INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE, "Cannot pad to a negative length ({})",
                  length);
    text = units.prefix(text, length);
    if (units.count(filler) == 0) filler = " ";
    const size_t missing = length - units.count(text);
    appendRepeated(filler, static_cast<Int64>(missing / units.count(filler)), out);
    out += units.prefix(filler, missing % units.count(filler));
    out.insert(on_left ? out.size() : 0, text);
  };
  return vectorize(pad).withDefault(Value(" "));
}

BoundFunction bindChar(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  call.expectTypes(std::ranges::all_of(call.types(), &DataType::isNumber), "numbers");
  for (size_t i = 0; i < call.size(); ++i) call.convert(i, TypeId::Int64);
  return {TypeId::String, [](Vectors codes, size_t rows) {
            StringBuilder strings(rows);
            std::string bytes(codes.size(), '\0');
            for (size_t row = 0; row < rows; ++row) {
              for (size_t i = 0; i < codes.size(); ++i) bytes[i] = static_cast<char>(Reader<Int64>(codes[i])[row]);
              strings.append(bytes);
            }
            return std::move(strings).finish();
          }};
}

void appendValidUtf8(Text text, std::string& out) {
  TextBuffer valid;
  writeValidUtf8(text, valid);
  out += valid.view();
}

void appendEndingIn(Text text, Text last, std::string& out) {
  if (last.size() != 1)
    throw Error(ErrorCode::BAD_ARGUMENTS, "Function appendTrailingCharIfAbsent appends one byte, not {}", last.size());
  out.append(text).append(text.empty() || text.ends_with(last) ? "" : last);
}

void reverseBySeparator(Text text, Text separator, std::string& out) {
  if (separator.empty()) {
    out.assign(text.rbegin(), text.rend());
    return;
  }
  out.resize(text.size());
  while (true) {
    const size_t end = text.find(separator);
    const Text piece = text.substr(0, end);
    text.remove_prefix(piece.size());
    piece.copy(out.data() + text.size(), piece.size());
    if (end == Text::npos) break;
    text.remove_prefix(separator.size());
    separator.copy(out.data() + text.size(), separator.size());
  }
}
}  // namespace

void registerStrings(FunctionRegistry& registry) {
  registry.add("length", "The bytes of a string, or the elements of an array or map.", bindSize<lengthOf>)
      .anyCase()
      .alias("OCTET_LENGTH")
      .anyCase()
      .alias("CARDINALITY")
      .anyCase();
  registry.add("empty", "Whether a string, array or map is empty.", bindEmptiness<isEmpty>);
  registry.add("notEmpty", "Whether a string, array or map is not empty.", bindEmptiness<isNotEmpty>);
  registry
      .add("lengthUTF8", "The code points of a string.",
           vectorize([](Text text) noexcept -> UInt64 { return kCodePoints.count(text); }))
      .alias("CHAR_LENGTH")
      .anyCase()
      .alias("CHARACTER_LENGTH")
      .anyCase();
  registry.add("concat", "The arguments' texts, joined: a || b. Joins arrays, maps and tuples too.", bindConcat)
      .anyCase()
      .alias("concatAssumeInjective");
  registry
      .add("concatWithSeparator", "The texts of the other arguments, with the first between them.",
           bindConcatWithSeparator)
      .alias("concatWithSeparatorAssumeInjective")
      .alias("concat_ws")
      .anyCase();
  registry.add("lower", "The string with its ASCII letters in lower case.", keepingWidth(byteForByte<toLowerAscii>()))
      .anyCase()
      .alias("lcase")
      .anyCase();
  registry.add("upper", "The string with its ASCII letters in upper case.", keepingWidth(byteForByte<toUpperAscii>()))
      .anyCase()
      .alias("ucase")
      .anyCase();
  registry
      .add("initcap", "The string with each ASCII word capitalised.",
           keepingWidth(vectorizeInfallible<capitalizeWords>()))
      .anyCase();
  registry.add("reverse", "The bytes of a string, or the elements of an array or tuple, backwards.", bindReverse)
      .anyCase();
  registry.add("reverseUTF8", "The code points of a string, backwards.", reversal(kCodePoints));
  registry.add("repeat", "The string, so many times over.", vectorize<appendRepeated>()).anyCase();
  registry
      .add("space", "So many spaces.",
           vectorize([](Int64 count, std::string& out) { appendRepeated(" ", count, out); }))
      .anyCase();
  registry.add("leftPad", "The string cut to a length, or filled to it on the left.", padding(kBytes, true))
      .alias("lpad")
      .anyCase();
  registry.add("rightPad", "The string cut to a length, or filled to it on the right.", padding(kBytes, false))
      .alias("rpad")
      .anyCase();
  registry.add("leftPadUTF8", "leftPad, counting code points.", padding(kCodePoints, true));
  registry.add("rightPadUTF8", "rightPad, counting code points.", padding(kCodePoints, false));
  registry
      .add("ascii", "The first byte of a string as a number, or 0.",
           vectorize([](Text text) noexcept -> Int32 { return text.empty() ? 0 : static_cast<UInt8>(text[0]); }))
      .anyCase();
  registry.add("char", "The string whose bytes are these numbers.", bindChar).anyCase();
  registry.add("isValidUTF8", "Whether a string is well-formed UTF-8.",
               vectorize([](Text text) noexcept -> UInt8 { return isValidUtf8(text); }));
  registry.add("toValidUTF8", "The string with U+FFFD for each run of ill-formed bytes.", vectorize<appendValidUtf8>());
  registry
      .add("isValidASCII", "Whether a string holds only ASCII.",
           vectorize([](Text text) noexcept -> UInt8 { return std::ranges::all_of(text, isAscii); }))
      .alias("isASCII");
  registry.add("appendTrailingCharIfAbsent", "The string ending in this byte, unless it is empty.",
               vectorize<appendEndingIn>());
  registry.add("reverseBySeparator", "The string with the pieces between dots, or another separator, in reverse order.",
               vectorizeInfallible<reverseBySeparator>().withDefault(Value(".")));
}
}  // namespace stoa
