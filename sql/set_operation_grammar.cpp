// Parses UNION, INTERSECT and EXCEPT. INTERSECT binds the tightest; the other two go from left to right.
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::Select;
using Kind = ast::SetOperation::Kind;
using Duplicates = ast::SetOperation::Duplicates;

class SetOperationParser {
 public:
  explicit SetOperationParser(TokenCursor& in) : in_(in) {}

  Select parse(Select first) {
    Select query = intersection(std::move(first));
    while (in_.peek().isAnyOf({"UNION", "EXCEPT"})) {
      const Kind kind = in_.take().is("UNION") ? Kind::Union : Kind::Except;
      const Duplicates mode = duplicates();
      combine(query, kind, mode, intersection(laterOperand()));
    }
    query.settings.insert(query.settings.end(), last_settings_.begin(), last_settings_.end());
    return query;
  }

 private:
  Select intersection(Select query) {
    while (in_.accept("INTERSECT")) {
      const Duplicates mode = duplicates();
      combine(query, Kind::Intersect, mode, laterOperand());
    }
    return query;
  }

  Duplicates duplicates() {
    if (in_.accept("ALL")) return Duplicates::All;
    return in_.accept("DISTINCT") ? Duplicates::Distinct : Duplicates::Unspecified;
  }

  Select laterOperand() {
    const bool bracketed = in_.at("(");
    Select query = selectOperand(in_);
    if (!bracketed && !atSetOperator(in_)) last_settings_ = std::exchange(query.settings, {});
    return query;
  }

  void combine(Select& left, Kind kind, Duplicates mode, Select right) {
    const auto& earlier = left.set_operation;
    if (!earlier || earlier->kind != kind || earlier->duplicates != mode || !left.settings.empty()) {
      // The first operand's WITH serves them all. It keeps its aliases too, so that they still hide its columns.
      Select whole{.set_operation = ast::SetOperation{kind, mode},
                   .with_subqueries = std::exchange(left.with_subqueries, {}),
                   .with_aliases = left.with_aliases};
      addOperand(whole, std::move(left));
      left = std::move(whole);
    }
    addOperand(left, std::move(right));
  }

  void addOperand(Select& whole, Select operand) {
    whole.extent.addChild(operand.extent);
    in_.checkExtent(whole.extent);
    whole.set_operation->operands.push_back(std::make_shared<const Select>(std::move(operand)));
  }

  TokenCursor& in_;
  ast::SettingList last_settings_;  ///< Those of the last operand are meant for all.
};
}  // namespace

bool atSetOperator(const TokenCursor& in) { return in.peek().isAnyOf({"UNION", "INTERSECT", "EXCEPT"}); }

ast::Select setOperations(TokenCursor& in, ast::Select first) { return SetOperationParser(in).parse(std::move(first)); }
}  // namespace stoa::grammar
