// EXPLAIN.
#include "engine/binder/binder.h"
#include "engine/plan/plan_text.h"
#include "engine/plan/planner.h"
#include "engine/statements/statement_registry.h"
#include "engine/system/listed_rows.h"
#include "sql/formatter.h"
#include "sql/tree_text.h"

namespace stoa {
namespace {
using Kind = ast::Explain::Kind;

bool wantsIndexes(const ast::Explain& explain) {
  bool indexes = false;
  for (const ast::Setting& option : explain.options) {
    if (explain.kind != Kind::Plan || option.name != "indexes") {
      throw Error(ErrorCode::NOT_IMPLEMENTED,
                  "EXPLAIN option `{}` is not implemented: there is only EXPLAIN indexes = 1", option.name);
    }
    indexes = option.value == Value(1);
    if (!indexes && option.value != Value(0)) throw Error(ErrorCode::INVALID_SETTING_VALUE, "`indexes` must be 0 or 1");
  }
  return indexes;
}

std::vector<std::string> explanation(const ast::Explain& explain, const Context& context) {
  const bool indexes = wantsIndexes(explain);
  if (explain.kind == Kind::Ast) return describeSyntaxTree(*explain.select);
  if (explain.kind == Kind::Syntax) return {formatSelect(*explain.select)};
  const Plan plan = planSelect(*explain.select, context);
  return explain.kind == Kind::Plan ? describePlan(plan, indexes) : describePipelines(buildPipelines(plan));
}
}  // namespace

PreparedStatement prepare(const ast::Explain& statement, StatementInput& input) {
  const auto list = [lines = explanation(statement, input.context)](const AddRow& add) {
    for (const std::string& line : lines) add({Value(line)});
  };
  Schema schema{{"explain", TypeId::String}};
  const ScanRequest request{.columns = {{.id = 0, .index = 0}}, .output_count = 1};
  return {.pipelines = {Pipeline{.source = makeListedReader("Explanation", schema, list)->scan(request)}},
          .result = std::move(schema)};
}
}  // namespace stoa
