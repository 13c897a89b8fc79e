#include "engine/catalog/column_codecs.h"

#include <algorithm>
#include "common/text/ascii.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
struct Codec {
  enum class Takes : UInt8 { Anything, FixedWidth, Floats };
  static constexpr int kNoArgument = -1;
  static constexpr int kValueWidth = -2;

  std::string_view name;
  Takes takes = Takes::Anything;
  int implied_argument = kNoArgument;
  UInt64 max_argument = 0;
};

/// Those that only decide how values are packed, which is why they can be accepted and have no effect.
constexpr Codec kCodecs[] = {
    {"Default"},
    {"NONE"},
    {"LZ4"},
    {"LZ4HC", Codec::Takes::Anything, 0, 12},
    {"ZSTD", Codec::Takes::Anything, 1, 22},
    {"Delta", Codec::Takes::FixedWidth, Codec::kValueWidth, 8},
    {"DoubleDelta", Codec::Takes::FixedWidth, Codec::kNoArgument, 8},
    {"Gorilla", Codec::Takes::FixedWidth, Codec::kValueWidth, 8},
    {"GCD", Codec::Takes::FixedWidth},
    {"T64", Codec::Takes::FixedWidth},
    {"FPC", Codec::Takes::Floats, 12, 28},
    {"ALP", Codec::Takes::Floats},
};

const Codec& findCodec(const ast::Expr& written, const ColumnDescription& column) {
  for (const Codec& codec : kCodecs) {
    if (equalsIgnoringCase(codec.name, written.name)) return codec;
  }
  throw Error(written.name.starts_with("AES_") ? ErrorCode::NOT_IMPLEMENTED : ErrorCode::UNKNOWN_CODEC,
              "The codec {} of column {} is not supported", formatExpression(written), column.name);
}

std::string checkedCodec(const ast::Expr& written, const ColumnDescription& column) {
  const Codec& codec = findCodec(written, column);
  const DataType* values = &column.type;
  while (values->id() == TypeId::Array) values = values->children().data();
  const bool has_width = isFixedWidth(values->physical());
  if ((codec.takes == Codec::Takes::Floats && !values->isFloat()) ||
      (codec.takes == Codec::Takes::FixedWidth && values->isString() && written.arguments.empty())) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The codec {} does not apply to column {} of type {}", codec.name,
                column.name, column.type.name());
  }
  KeyText arguments;
  for (const ast::ExprPtr& argument : written.arguments) arguments.push_back(formatExpression(*argument));
  if (!arguments.empty()) {
    const Value& first = written.arguments[0]->value;
    if (first.isNull() || (first.isNumber() && first > Value(codec.max_argument))) {
      throw Error(ErrorCode::ILLEGAL_CODEC_PARAMETER, "The codec {} of column {} cannot take {}", codec.name,
                  column.name, arguments[0]);
    }
  } else if (codec.implied_argument >= 0) {
    arguments = {std::to_string(codec.implied_argument)};
  } else if (codec.implied_argument == Codec::kValueWidth && has_width) {
    arguments = {std::to_string(std::min<size_t>(widthOf(values->physical()), codec.max_argument))};
  }
  return arguments.empty() ? std::string(codec.name) : fmt::format("{}({})", codec.name, joinKey(arguments));
}
}  // namespace

std::string checkedCodecs(const ColumnDescription& column) {
  if (column.codec.empty()) return {};
  if (column.kind == ColumnKind::Alias) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The ALIAS column {} is not stored, so it takes no codec", column.name);
  }
  const ast::ExprPtr list = parseExpression("tuple(" + column.codec + ')');
  KeyText codecs;
  for (const ast::ExprPtr& codec : list->arguments) codecs.push_back(checkedCodec(*codec, column));
  return joinKey(codecs);
}
}  // namespace stoa
