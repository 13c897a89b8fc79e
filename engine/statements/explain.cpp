// EXPLAIN.
#include "engine/binder/result_plan.h"
#include "engine/pipeline/tasks.h"
#include "engine/plan/plan_profile.h"
#include "engine/plan/plan_text.h"
#include "engine/plan/planner.h"
#include "engine/statements/statement_registry.h"
#include "engine/system/listed_rows.h"
#include "sql/formatter.h"
#include "sql/tree_text.h"

namespace stoa {
namespace {
using Kind = ast::Explain::Kind;
using Lines = std::vector<std::string>;

/// A plan takes the option `indexes`, and an analysis `trace`.
bool hasOption(const ast::Explain& explain) {
  const std::string_view known = explain.kind == Kind::Plan ? "indexes" : explain.kind == Kind::Analyze ? "trace" : "";
  bool is_set = false;
  for (const ast::Setting& option : explain.options) {
    if (option.name != known) {
      throw Error(
          ErrorCode::NOT_IMPLEMENTED,
          "EXPLAIN option `{}` is not implemented: there are only EXPLAIN indexes = 1 and EXPLAIN ANALYZE trace = 1",
          option.name);
    }
    is_set = option.value == Value(1);
    if (!is_set && option.value != Value(0))
      throw Error(ErrorCode::INVALID_SETTING_VALUE, "`{}` must be 0 or 1", known);
  }
  return is_set;
}

Lines explanation(const ast::Explain& explain, const Context& context) {
  const bool indexes = hasOption(explain);
  if (explain.kind == Kind::Ast) return describeSyntaxTree(*explain.select);
  if (explain.kind == Kind::Syntax) return {formatSelect(*explain.select)};
  const Plan plan = planResult(*explain.select, context);
  return explain.kind == Kind::Plan ? describePlan(plan, indexes) : describePipelines(buildPipelines(plan, context));
}

/// Runs the pipelines, and then answers with the lines.
PreparedStatement answer(std::vector<Pipeline> pipelines, std::function<Lines()> lines) {
  const auto list = [lines = std::move(lines)](const AddRow& add) {
    for (const std::string& line : lines()) add({Value(line)});
  };
  Schema schema{{"explain", TypeId::String}};
  const ScanRequest request{.columns = {{.id = 0, .index = 0}}, .output_count = 1};
  pipelines.push_back({.source = makeListedReader("Explanation", schema, list)->scan(request)});
  return {.pipelines = std::move(pipelines), .result = std::move(schema)};
}

PreparedStatement analyze(const ast::Explain& explain, const Context& context) {
  const bool trace = hasOption(explain);
  const auto plan = std::make_shared<const Plan>(planResult(*explain.select, context));
  const auto profile = std::make_shared<PlanProfile>();
  std::vector<Pipeline> pipelines = buildPipelines(*plan, context, profile.get());
  pipelines.back().keepOrder();
  pipelines.back().sink = makeDiscardingSink();
  profile->trace(pipelines);
  return answer(std::move(pipelines), [=] { return trace ? Lines{profile->timeline()} : profile->describe(*plan); });
}
}  // namespace

PreparedStatement prepare(const ast::Explain& statement, StatementInput& input) {
  if (statement.kind == Kind::Analyze) return analyze(statement, input.context);
  return answer({}, [lines = explanation(statement, input.context)] { return lines; });
}
}  // namespace stoa
