// SQL: a statement is parsed, formatted and parsed again. Those that change nothing by it are also bound and planned.
#include "engine/binder/subquery.h"
#include "engine/context/context.h"
#include "engine/statements/statement_registry.h"
#include "sql/formatter.h"
#include "sql/script.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"

namespace stoa::fuzz {
namespace {
/// Views, keys and defaults are stored as text, so one that came back changed would be a wrong answer.
void requireRoundTrip(const ast::Statement& statement) {
  const std::string text = formatStatement(statement);
  try {
    const std::string again = formatStatement(parseStatement(text).statement);
    if (again != text) throw Finding{fmt::format("{} comes back as {}", text, again)};
  } catch (const Error& error) {
    // The formatter may add brackets.
    if (error.code() == ErrorCode::TOO_DEEP_RECURSION || error.code() == ErrorCode::TOO_DEEP_AST) return;
    throw Finding{fmt::format("{} does not parse: {}", text, error.message())};
  }
}

void plan(Rig& rig, const ast::Statement& statement) {
  Context context(rig.context());
  context.beginQuery("fuzz");
  StatementInput input{context};
  try {
    prepareStatement(statement, input);
  } catch (const UnansweredSubquery&) {
    // Running it could take any time.
  }
}

void run(Rig& rig, std::string_view input) {
  static const QueryParameters parameters = {{"n", "7"}, {"s", "a\\tb"}, {"list", "[1,2]"}, {"name", "t1"}};
  splitScript(input);
  const ast::Statement statement = parseStatement(input, {.parameters = &parameters}).statement;
  if (std::holds_alternative<ast::Unsupported>(statement.body)) return;
  requireRoundTrip(statement);
  if (std::holds_alternative<ast::Select>(statement.body) || std::holds_alternative<ast::CreateTable>(statement.body)) {
    plan(rig, statement);
  }
}

/// scripts/fuzz adds the statements of the golden files.
Seeds seeds(Rig& /*rig*/) {
  Seeds all = {"SELECT {n:UInt8}, {s:String}, {list:Array(Int8)} FROM {name:Identifier}",
               "SELECT tag, sum(id) OVER (ORDER BY tag) FROM t3 JOIN t1 ON length(note) = id WHERE kind = 'a'"};
  for (const Sample& sample : samples()) {
    all.push_back(sample.create("t"));
    all.push_back(sample.insert("t", 1));
  }
  return all;
}
}  // namespace

std::vector<Target> sqlTargets() { return {{"sql", run, seeds}}; }
}  // namespace stoa::fuzz
