#include "engine/insert/column_filler.h"

#include <algorithm>
#include <map>
#include <numeric>
#include "engine/catalog/column_defaults.h"
#include "engine/expressions/evaluator.h"
#include "engine/functions/casts/conversion.h"

namespace stoa {
namespace {
/// Works on a block that has room for the table's columns in front of the given ones, and fills them in one by one.
/// So a DEFAULT that reads another column sees just what is stored there, even if that is random.
class ColumnFiller final : public Transform {
 public:
  ColumnFiller(size_t table_columns, size_t given_vectors)
      : table_columns_(table_columns), input_(table_columns + given_vectors) {
    std::iota(input_.begin(), input_.end(), 0);
  }

  void addStep(size_t position, const ExpressionPtr& expression) {
    if (expression->isColumn()) {
      steps_.push_back({position, expression->column, std::nullopt});
    } else {
      steps_.push_back({position, 0, Evaluator({&expression, 1}, input_)});
    }
  }

  /// Evaluated last, only for the error that it may throw.
  void addCheck(const ExpressionPtr& expression) { checks_.emplace_back(std::span(&expression, 1), input_); }

  std::string name() const override { return "FillColumns"; }

  Flow apply(Block& block) override {
    block.columns.insert(block.columns.begin(), table_columns_, Vector());
    for (const Step& step : steps_) {
      block.columns[step.position] =
          step.evaluator ? step.evaluator->evaluate(block).columns[0] : block.columns[step.source];
    }
    for (const Evaluator& check : checks_) check.evaluate(block);
    block.columns.resize(table_columns_);
    return Flow::More;
  }

 private:
  struct Step {
    size_t position;
    size_t source;  ///< The vector that is taken as it is, if there is nothing to evaluate.
    std::optional<Evaluator> evaluator;
  };

  const size_t table_columns_;
  std::vector<ColumnId> input_;
  std::vector<Step> steps_;
  std::vector<Evaluator> checks_;
};

/// What the insert gives for one column; either may be null.
struct Given {
  ExpressionPtr value;
  ExpressionPtr wants_default;
};

ExpressionPtr combine(Given given, const ExpressionPtr& fallback, bool null_as_default,
                      const FunctionContext& context) {
  const DataType& type = fallback->type;
  if (!given.value) return fallback;
  if (null_as_default && given.value->type.isNullable() && !type.isNullable()) {
    if (given.value->type.id() == TypeId::Nothing) return fallback;
    given = {makeCall("assumeNotNull", {given.value}, context), makeCall("isNull", {given.value}, context)};
  }
  ExpressionPtr value = makeCast(given.value, type, context);
  if (!given.wants_default) return value;
  return makeCast(makeCall("if", {given.wants_default, fallback, value}, context), type, context);
}

/// The arrays `n.a`, `n.b` and so on have one length in a row. One that is left out gets it by default elements.
void alignNested(ColumnFiller& filler, const std::vector<ColumnDescription>& columns, std::span<const Given> given,
                 const FunctionContext& context) {
  std::map<std::string, std::vector<size_t>> groups;
  for (size_t position = 0; position < columns.size(); ++position) {
    const ColumnDescription& column = columns[position];
    const size_t dot = column.name.find('.');
    if (dot == std::string::npos || column.type.id() != TypeId::Array || !column.isStored()) continue;
    groups[column.name.substr(0, dot)].push_back(position);
  }
  const auto array = [&](size_t position) {
    return makeColumn(position, columns[position].name, columns[position].type);
  };
  for (const auto& [name, positions] : groups) {
    const auto leader = std::ranges::find_if(positions, [&](size_t one) { return given[one].value != nullptr; });
    if (leader == positions.end()) continue;
    const ExpressionPtr length = makeCall("length", {array(*leader)}, context);
    for (const size_t position : positions) {
      if (position == *leader) continue;
      if (given[position].value || !columns[position].default_expression.empty()) {
        filler.addCheck(makeCall("arrayZip", {array(*leader), array(position)}, context));
      } else {
        const ExpressionPtr padded = makeCall("arrayResize", {array(position), length}, context);
        filler.addStep(position, makeCast(padded, columns[position].type, context));
      }
    }
  }
}
}  // namespace

GivenColumns GivenColumns::byName(const Schema& header, const TableDefinition& table) {
  GivenColumns given;
  for (const NamedType& column : header) {
    const std::optional<size_t> position = table.findColumn(column.name);
    given.positions.push_back(position && table.columns[*position].kind != ColumnKind::Alias ? *position : kUnused);
    given.types.push_back(column.type);
  }
  return given;
}

std::shared_ptr<Transform> makeColumnFiller(const TableDefinition& table, const GivenColumns& given,
                                            const FunctionContext& context) {
  const std::vector<ColumnDescription>& columns = table.columns;
  std::vector<Given> by_position(columns.size());
  auto next_vector = static_cast<ColumnId>(columns.size());
  for (size_t index = 0; index < given.positions.size(); ++index) {
    const size_t position = given.positions[index];
    const ColumnId vector = next_vector++;
    if (position == GivenColumns::kUnused) continue;
    by_position[position].value = makeColumn(vector, columns[position].name, given.types[index]);
  }
  for (const size_t index : given.masked) {
    by_position[given.positions[index]].wants_default = makeColumn(next_vector++, "omitted", TypeId::UInt8);
  }

  auto filler = std::make_shared<ColumnFiller>(columns.size(), next_vector - columns.size());
  const auto fill = [&](size_t position, const ExpressionPtr& fallback) {
    try {
      filler->addStep(position, combine(by_position[position], fallback, given.null_as_default, context));
    } catch (const Error& error) {
      throw Error(error.code(), "Cannot insert into column {}: {}", columns[position].name, error.message());
    }
  };
  for (size_t position = 0; position < columns.size(); ++position) {
    const DataType& type = columns[position].type;
    if (columns[position].default_expression.empty() || columns[position].kind == ColumnKind::Alias) {
      fill(position, makeConstant(zeroOf(type), type));
    }
  }
  for (const auto& [position, expression] : bindDefaults(table, context)) {
    if (columns[position].kind != ColumnKind::Alias) fill(position, expression);
  }
  alignNested(*filler, columns, by_position, context);
  return filler;
}
}  // namespace stoa
