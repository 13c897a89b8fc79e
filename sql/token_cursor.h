// The parser's place in the text, with its limits and its errors.
#pragma once
#include "sql/lexer.h"
#include "sql/parser.h"

namespace stoa {
/// Only moves forward. Since no rule backtracks, parsing takes time in proportion to the text.
///
/// A `phrase` is one or more keywords in upper case, or signs, one space apart: "IF NOT EXISTS".
class TokenCursor {
 public:
  /// One level of recursion, for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor);
    ~Nesting() { --cursor_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    TokenCursor& cursor_;
  };

  TokenCursor(std::string_view text, const ParseOptions& options);

  const Token& peek() const { return current_; }
  Token peekAhead(size_t distance = 1) const;
  Token take();
  /// Where the last token that was taken ends.
  size_t consumed() const { return consumed_; }

  bool at(std::string_view phrase) const { return endOf(phrase).has_value(); }
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);
  /// A bare or quoted name, or a `{name:Identifier}` parameter. `what` names it in the error.
  std::string expectName(std::string_view what);
  std::string expectString(std::string_view what);
  void expectEnd();

  const std::string& parameter(const std::string& name) const;
  /// From now on, a parameter without a value is no error, as in a view's query.
  void allowOpenParameters() { allows_open_parameters_ = true; }
  bool isOpenParameter(const std::string& name) const {
    return allows_open_parameters_ && (options_.parameters == nullptr || !options_.parameters->contains(name));
  }
  /// Refuses a tree that is too high, or far larger than its text, as BETWEEN can make by repeating its operand.
  void checkExtent(const ast::Extent& extent) const;

  /// A syntax error at the current token: "expected `expectation`".
  [[noreturn]] void fail(std::string_view expectation) const;
  /// For valid ClickHouse that Stoa lacks.
  [[noreturn]] void refuse(std::string feature);
  /// Refuses the first of these phrases that comes next, if one does.
  void refuseAnyOf(std::initializer_list<std::string_view> phrases);
  /// What refuse() was given.
  const std::string& refusedFeature() const { return refused_feature_; }

 private:
  std::optional<size_t> endOf(std::string_view phrase) const;
  void moveTo(size_t offset);
  bool isTooLong(size_t offset) const { return offset > options_.max_query_size; }

  std::string_view text_;
  ParseOptions options_;
  Token current_;
  size_t consumed_ = 0;
  size_t depth_ = 0;
  bool allows_open_parameters_ = false;
  std::string refused_feature_;
};
}  // namespace stoa
