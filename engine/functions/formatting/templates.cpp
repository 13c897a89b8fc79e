// format and printf, which fill a template with their other arguments.
#include <cstdio>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;

ExpressionPtr bindFormat(Call& call) {
  call.expectCount(2, Call::kAnyNumber);
  const Text pattern = call.constantString(0);
  const auto refuse = [&](Text why) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The format {} {}", quoteExcerpt(pattern), why);
  };
  std::vector<ExpressionPtr> parts;
  std::string literal;
  size_t in_order = 0;
  bool any_numbered = false;
  for (TextCursor text(pattern); !text.atEnd();) {
    const char symbol = text.take(1)[0];
    if ((symbol != '{' && symbol != '}') || text.skip(symbol)) {
      literal += symbol;
      continue;
    }
    const Text number = text.takeWhile(isAsciiDigit);
    if (symbol == '}' || !text.skip('}')) refuse("has a brace that is not doubled, nor part of {} or {0}");
    UInt64 index = number.empty() ? in_order++ : UINT64_MAX;
    any_numbered |= !number.empty() && parseDigits(number, index);
    if (any_numbered && in_order > 0) refuse("mixes {} with numbered places");
    if (index >= call.size() - 1) refuse("needs more arguments");
    parts.insert(parts.end(), {makeLiteral(Value(std::exchange(literal, {}))), call[index + 1]});
  }
  parts.push_back(makeLiteral(Value(literal)));
  return call.make("concat", std::move(parts));
}

/// One % of printf, with its flags, width, precision and letter.
class Conversion {
 public:
  /// Starts after the %.
  explicit Conversion(TextCursor& text) {
    constexpr size_t kMaxDigits = 6;
    flags_ = text.takeWhile([](char byte) { return Text("-+ #0").find(byte) != Text::npos; });
    text.takeNumber(0, kMaxDigits, width_);
    if (text.skip('.')) text.takeNumber(0, kMaxDigits, precision_);
    text.takeWhile([](char byte) { return Text("hlLjzt").find(byte) != Text::npos; });
    letter_ = text.peek();
    text.take(1);
  }

  /// `values` holds strings, Float64 or UInt64.
  void append(const Vector& values, size_t row, std::string& out) const {
    if (values.type() == PhysicalType::String) {
      expectLetter("s", "a string");
      appendPadded(Reader<Text>(values)[row].substr(0, precision_), out);
    } else if (values.type() == PhysicalType::Float64) {
      expectLetter("aAeEfFgG", "a float");
      appendNumber({&letter_, 1}, Reader<Float64>(values)[row], out);
    } else {
      expectLetter("cdiouxX", "an integer");
      const UInt64 bits = Reader<UInt64>(values)[row];
      if (letter_ == 'c') return appendPadded({reinterpret_cast<const char*>(&bits), 1}, out);
      appendNumber(fmt::format("l{}", letter_), bits, out);
    }
  }

 private:
  void expectLetter(Text letters, Text kind) const {
    if (letters.find(letter_) != Text::npos) return;
    throw Error(ErrorCode::BAD_ARGUMENTS, "Function printf writes {} with % and one of the letters {}, not {}", kind,
                letters, quoteString({&letter_, 1}));
  }

  void appendPadded(Text text, std::string& out) const {
    const size_t start = out.size();
    out.append(std::max<size_t>(width_, text.size()) - text.size(), ' ');
    out.insert(flags_.find('-') == Text::npos ? out.size() : start, text);
  }

  /// The C library sees only the flags and letters that were checked here.
  void appendNumber(Text letters, auto number, std::string& out) const {
    constexpr size_t kLongestFloat = 320;
    const std::string format = fmt::format("%{}*.*{}", flags_, letters);
    const size_t start = out.size();
    out.resize(start + kLongestFloat + width_ + std::max(precision_, 0));
    out.resize(start + std::snprintf(&out[start], out.size() - start, format.c_str(), width_, precision_, number));
  }

  Text flags_;
  Int32 width_ = 0;
  Int32 precision_ = -1;
  char letter_;
};

void printRow(Vectors arguments, size_t row, std::string& out) {
  const Text pattern = Reader<Text>(arguments[0])[row];
  size_t used = 0;
  for (TextCursor text(pattern); !text.atEnd();) {
    if (!text.skip('%') || text.peek() == '%') {
      out += text.take(1);
    } else if (++used < arguments.size()) {
      Conversion(text).append(arguments[used], row, out);
      checkStringSize(out.size());
    }
  }
  if (used + 1 == arguments.size()) return;
  throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The format {} of function printf takes {} values, not {}",
              quoteExcerpt(pattern), used, arguments.size() - 1);
}

BoundFunction bindPrintf(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  for (size_t i = 0; i < call.size(); ++i) {
    const DataType type = call.type(i);
    if (type.isStringOrFixedString()) continue;
    call.expectTypes(i > 0 && type.isNumber(), "a String, and strings or numbers");
    call.convert(i, type.isFloat() ? TypeId::Float64 : TypeId::UInt64);
  }
  const auto kernel = [](Vectors arguments, size_t rows) {
    return buildStrings(rows, [&](size_t row, std::string& out) { printRow(arguments, row, out); });
  };
  return {TypeId::String, kernel, true};
}
}  // namespace

void registerTemplates(FunctionRegistry& registry) {
  registry.add("format", "The template with each {} or {0} replaced by an argument's text.", bindFormat);
  registry.add("printf", "The template with each % conversion replaced by an argument, as in C.", bindPrintf);
}
}  // namespace stoa
