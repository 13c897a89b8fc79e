#include "engine/binder/subquery.h"
#include <algorithm>
#include <utility>
#include "common/vectors/vector_ops.h"
#include "engine/binder/in_binder.h"
#include "engine/binder/query_scope.h"
#include "engine/context/context.h"
#include "engine/operators/joins/hashed_set.h"
#include "engine/optimizer/optimizer.h"
#include "engine/plan/join_conditions.h"
#include "engine/plan/planner.h"
#include "engine/plan/projection.h"

namespace stoa {
namespace {
/// Each costs another binding of the statement.
constexpr size_t kMaxSubqueries = 1000;
/// A list of constants lets indexes skip granules, but a longer one than this hardly would.
constexpr size_t kMaxListedRows = 32768;

using Answer = SubqueryAnswers::Answer;

/// Several columns make a tuple, with their names if those differ.
DataType rowType(const Schema& header) {
  if (header.size() == 1) return header[0].type.withLowCardinality(false);
  std::vector<DataType> fields;
  std::vector<std::string> names;
  for (const NamedType& column : header) {
    fields.push_back(column.type.withLowCardinality(false));
    if (std::find(names.begin(), names.end(), column.name) == names.end()) names.push_back(column.name);
  }
  if (names.size() < fields.size()) names.clear();
  return DataType::tuple(std::move(fields), std::move(names));
}

ExpressionPtr scalarOf(Value::List rows, const DataType& type) {
  if (rows.size() > 1) {
    throw Error(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
  }
  if (rows.empty() && type.isNested()) {
    throw Error(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                "A scalar subquery returned no row, and its type {} cannot be NULL", type.name());
  }
  return makeConstant(rows.empty() ? Value() : std::move(rows[0]), type.withNullable(!type.isNested()));
}

class AnswerSink final : public Sink {
 public:
  AnswerSink(SubqueryAnswers& answers, SubqueryUse use, Schema header)
      : answers_(answers), answer_{use, std::move(header)} {}

  std::string name() const override { return "SubqueryAnswer"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<OnlyLane>(answer_.rows); }
  void finish() override { answers_.known.push_back(std::move(answer_)); }

 private:
  struct OnlyLane final : Lane {
    explicit OnlyLane(std::vector<Block>& blocks) : rows(blocks) {}
    Flow consume(Block block) override {
      rows.push_back(detach(block));
      return Flow::More;
    }
    std::vector<Block>& rows;
  };

  SubqueryAnswers& answers_;
  Answer answer_;
};

Value::List takeValues(Answer& answer) {
  Value::List rows;
  for (const Block& block : std::exchange(answer.rows, {})) {
    // Twice: the list grows by doubling, and IN builds its own set from it.
    answer.memory.resize(answer.memory.bytes() +
                         2 * (byteSize(block) + block.rows * block.columns.size() * sizeof(Value)));
    for (size_t row = 0; row < block.rows; ++row) {
      Value::List fields;
      for (const Vector& column : block.columns) fields.push_back(column.valueAt(row));
      rows.push_back(fields.size() == 1 ? std::move(fields[0]) : Value(std::move(fields)));
    }
  }
  return rows;
}

const ExpressionPtr& constantOf(Answer& answer, const DataType& row_type) {
  if (answer.constant) return answer.constant;
  if (answer.use == SubqueryUse::Exists)
    return answer.constant = makeConstant(Value(!answer.rows.empty()), TypeId::UInt8);
  if (answer.use == SubqueryUse::Scalar) return answer.constant = scalarOf(takeValues(answer), row_type);
  return answer.constant = makeConstant(Value(takeValues(answer)), DataType::array(row_type));
}

/// Empty if a value and its column have none in common, so that each row must be converted as a constant is.
std::vector<DataType> keyTypes(std::span<const ExpressionPtr> values, const Schema& header) {
  std::vector<DataType> types;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<DataType> type = commonKeyType(values[i]->type, header[i].type);
    if (!type || type->id() == TypeId::Nothing) return {};
    types.push_back(type->withNullable(values[i]->type.isNullable() || header[i].type.isNullable()));
  }
  return types;
}

ExpressionPtr findInAnswer(Answer& answer, const Schema& header, const SubqueryQuestion& question, size_t max_threads,
                           const FunctionContext& functions) {
  const std::vector<ExpressionPtr> values = fieldsOf(question.value, header.size(), functions);
  size_t count = 0;
  for (const Block& block : answer.rows) count += block.rows;
  const bool is_long = count > (question.nulls_match ? 0 : kMaxListedRows);
  if (std::vector<DataType> types = keyTypes(values, header); is_long && !types.empty()) {
    auto set = std::make_shared<HashedSet>(std::move(types), question.nulls_match);
    answer.set = set;
    throw UnansweredSubquery{set->fill(std::exchange(answer.rows, {}), header, max_threads, functions)};
  }
  if (!answer.set) return findInList(constantOf(answer, rowType(header)), question, functions);
  const ExpressionPtr found = makeSetTest(answer.set, values, functions);
  return question.negated ? makeCall("not", {found}, functions) : found;
}

/// Leaves only the rows that the answer needs. A scalar's second row is enough to refuse it.
void narrow(PlanNode& root, SubqueryUse use) {
  if (use == SubqueryUse::Set) return addStep(root, AggregateStep{.keys = root.outputs()});
  addStep(root, LimitStep{.limit = use == SubqueryUse::Scalar ? 2 : 1});
  if (use == SubqueryUse::Exists) addStep(root, ProjectStep{});
}

[[noreturn]] void ask(Plan plan, SubqueryUse use, const Context& context) {
  narrow(plan.root, use);
  optimize(plan, context);
  std::vector<Pipeline> pipelines = buildPipelines(plan, context);
  pipelines.back().keepOrder();
  pipelines.back().sink = std::make_shared<AnswerSink>(context.subqueryAnswers(), use, plan.header);
  throw UnansweredSubquery{std::move(pipelines)};
}
}  // namespace

ExpressionPtr answerSubquery(size_t ordinal, BoundQuery query, const Schema& columns, const SubqueryQuestion& question,
                             const Context& context, const FunctionContext& functions) {
  std::vector<Answer>& known = context.subqueryAnswers().known;
  if (ordinal < known.size()) {
    if (known[ordinal].use != question.use ||
        !std::ranges::equal(known[ordinal].header, query.header, {}, &NamedType::type, &NamedType::type)) {
      throw Error(ErrorCode::ABORTED, "A file that a subquery reads has changed its columns meanwhile. Try again");
    }
    if (question.use != SubqueryUse::Set) return constantOf(known[ordinal], rowType(query.header));
    return findInAnswer(known[ordinal], query.header, question, context.maxThreads(), functions);
  }
  if (ordinal >= kMaxSubqueries) {
    throw Error(ErrorCode::TOO_BIG_AST, "The query has more than {} subqueries outside FROM", kMaxSubqueries);
  }
  ask({std::move(query.node), columns, std::move(query.header)}, question.use, context);
}

void checkWidth(const DataType& value, const Schema& header) {
  const auto width_of = [](const DataType& row) { return row.id() == TypeId::Tuple ? row.children().size() : 1; };
  if (width_of(value) == width_of(rowType(header))) return;
  throw Error(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "IN has {} columns on its left and {} in its subquery",
              width_of(value), width_of(rowType(header)));
}

std::vector<ExpressionPtr> fieldsOf(const ExpressionPtr& value, size_t columns, const FunctionContext& functions) {
  if (columns == 1) return {value};
  if (value->isCall("tuple")) return value->arguments;
  std::vector<ExpressionPtr> fields;
  for (size_t i = 1; i <= columns; ++i)
    fields.push_back(makeCall("tupleElement", {value, makeLiteral(Value(i))}, functions));
  return fields;
}
}  // namespace stoa
