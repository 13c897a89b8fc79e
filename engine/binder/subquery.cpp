// Answers the subqueries that stand in expressions.
#include "engine/binder/subquery.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/context/context.h"
#include "engine/optimizer/optimizer.h"
#include "engine/plan/planner.h"
#include "engine/plan/projection.h"

namespace stoa {
namespace {
/// Each costs another binding of the statement.
constexpr size_t kMaxSubqueries = 1000;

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
  AnswerSink(SubqueryAnswers& answers, SubqueryUse use, DataType row_type)
      : answers_(answers), use_(use), row_type_(std::move(row_type)) {}

  std::string name() const override { return "SubqueryAnswer"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<OnlyLane>(*this); }
  void finish() override { answers_.known.push_back({use_, constant(), std::move(memory_)}); }

 private:
  struct OnlyLane final : Lane {
    explicit OnlyLane(AnswerSink& owner) : sink(owner) {}
    Flow consume(Block block) override {
      sink.add(block);
      return Flow::More;
    }
    AnswerSink& sink;
  };

  void add(const Block& block) {
    // Twice: the list grows by doubling, and IN builds its own set from it.
    memory_.resize(memory_.bytes() + 2 * (byteSize(block) + block.rows * block.columns.size() * sizeof(Value)));
    for (size_t row = 0; row < block.rows; ++row) {
      Value::List fields;
      for (const Vector& column : block.columns) fields.push_back(column.valueAt(row));
      rows_.push_back(fields.size() == 1 ? std::move(fields[0]) : Value(std::move(fields)));
    }
  }

  ExpressionPtr constant() {
    if (use_ == SubqueryUse::Exists) return makeConstant(Value(!rows_.empty()), TypeId::UInt8);
    if (use_ == SubqueryUse::Scalar) return scalarOf(std::move(rows_), row_type_);
    return makeConstant(Value(std::move(rows_)), DataType::array(row_type_));
  }

  SubqueryAnswers& answers_;
  const SubqueryUse use_;
  const DataType row_type_;
  Value::List rows_;
  MemoryCharge memory_;
};

/// Leaves only the rows that the answer needs. A scalar's second row is enough to refuse it.
void narrow(PlanNode& root, SubqueryUse use) {
  if (use == SubqueryUse::Set) return addStep(root, AggregateStep{.keys = root.outputs()});
  addStep(root, LimitStep{.limit = use == SubqueryUse::Scalar ? 2 : 1});
  if (use == SubqueryUse::Exists) addStep(root, ProjectStep{});
}
}  // namespace

ExpressionPtr answerSubquery(size_t ordinal, Plan plan, SubqueryUse use, const Context& context) {
  SubqueryAnswers& answers = context.subqueryAnswers();
  if (ordinal < answers.known.size() && answers.known[ordinal].use == use) return answers.known[ordinal].constant;
  if (ordinal >= kMaxSubqueries) {
    throw Error(ErrorCode::TOO_BIG_AST, "The query has more than {} subqueries outside FROM", kMaxSubqueries);
  }
  // There are later answers only if a table was replaced meanwhile, so that names now mean something else.
  answers.known.resize(ordinal);
  narrow(plan.root, use);
  optimize(plan, context);
  std::vector<Pipeline> pipelines = buildPipelines(plan);
  pipelines.back().keepOrder();
  pipelines.back().sink = std::make_shared<AnswerSink>(answers, use, rowType(plan.header));
  throw UnansweredSubquery{std::move(pipelines)};
}
}  // namespace stoa
