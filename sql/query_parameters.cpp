#include "sql/query_parameters.h"
#include <optional>
#include <string_view>
#include <utility>
#include "common/error.h"
#include "common/text/column_parser.h"
#include "common/text/escaping.h"
#include "common/types/type_parser.h"
#include "sql/parameter_names.h"

namespace stoa::grammar {
namespace {
struct Parameter {
  std::string name;
  std::string type_name;
  DataType type;
  /// Nothing for NULL.
  std::optional<std::string> text;
};

[[noreturn]] void refuseValue(const Parameter& parameter, std::string_view text) {
  throw Error(ErrorCode::BAD_QUERY_PARAMETER, "Query parameter `{}` is {}, which is no value of {}", parameter.name,
              quoteExcerpt(text), parameter.type_name);
}

/// The name and the type's name.
std::pair<std::string, std::string> readDeclaration(TokenCursor& in) {
  in.expect("{");
  if (in.peek().kind != Token::Kind::Word || !in.peekAhead().is(":")) in.fail("a parameter such as {name:Type}");
  std::string name(in.take().text);
  in.expect(":");
  std::string type_name = type(in);
  in.expect("}");
  return {std::move(name), std::move(type_name)};
}

Parameter readParameter(TokenCursor& in) {
  const auto [name, type_name] = readDeclaration(in);
  const std::string& escaped = in.parameter(name);
  Parameter parameter{name, type_name, parseDataType(type_name)};
  if (escaped == "\\N") {
    if (!parameter.type.isNullable()) refuseValue(parameter, escaped);
  } else if (parameter.type.isNested()) {
    parameter.text = escaped;  // The strings within are quoted, and bring their own escapes.
  } else {
    TextBuffer text;
    if (!unescape(escaped, text)) {
      throw Error(ErrorCode::BAD_QUERY_PARAMETER, "Query parameter `{}` has a broken escape sequence", name);
    }
    parameter.text = text.view();
  }
  return parameter;
}

ast::ExprPtr castTo(std::string_view type_name, const ast::ExprPtr& value) {
  return ast::makeCall("CAST", {value, ast::makeLiteral(Value(type_name))});
}
}  // namespace

ast::ExprPtr queryParameter(TokenCursor& in) {
  if (in.isOpenParameter(std::string(in.peekAhead().text))) {
    const auto [name, type_name] = readDeclaration(in);
    parseDataType(type_name);
    return makeOperator(kOpenParameter, {ast::makeLiteral(Value(name)), ast::makeLiteral(Value(type_name))});
  }
  const Parameter parameter = readParameter(in);
  if (!parameter.text) return castTo(parameter.type_name, ast::makeLiteral(Value()));
  const DataType plain = parameter.type.plain();
  // A cast would wrap a number around, and give NULL for any wrong text if the type is Nullable.
  if ((plain.isInteger() || plain.isFloat()) && !parseValue(plain, *parameter.text)) {
    refuseValue(parameter, *parameter.text);
  }
  const ast::ExprPtr text = ast::makeLiteral(Value(*parameter.text));
  return castTo(parameter.type_name, parameter.type.isNullable() ? castTo(plain.name(), text) : text);
}

std::string settingParameter(TokenCursor& in) {
  if (in.peekAhead(3).is("IDENTIFIER")) return in.expectName("a setting's value");
  Parameter parameter = readParameter(in);
  if (!parameter.text) refuseValue(parameter, "\\N");
  return std::move(*parameter.text);
}
}  // namespace stoa::grammar
