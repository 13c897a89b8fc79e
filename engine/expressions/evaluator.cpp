// Merges expressions into one graph, and walks it for each block.
#include "engine/expressions/evaluator.h"
#include <algorithm>
#include <unordered_map>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
constexpr size_t kNoSlot = SIZE_MAX;

/// One distinct subexpression.
struct Node {
  ExpressionPtr expression;
  std::vector<size_t> arguments;
  size_t position = 0;    ///< Of a column, in the block.
  Vector constant;        ///< Of a constant.
  size_t slot = kNoSlot;  ///< Where a frame keeps the result, if it is needed more than once.
  bool costly = false;    ///< The tree computes on strings or arrays, so skipping rows repays gathering the others.
};

struct Graph {
  std::vector<Node> nodes;
  size_t slots = 0;
};

class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, std::span<const ColumnId> input) : graph_(graph), input_(input) {}

  size_t add(const ExpressionPtr& expression) {
    for (auto [known, end] = by_hash_.equal_range(expression->hash); known != end; ++known) {
      Node& node = graph_.nodes[known->second];
      if (!sameExpression(*node.expression, *expression)) continue;
      if (node.slot == kNoSlot) node.slot = graph_.slots++;
      return known->second;
    }
    Node node = makeNode(expression);
    graph_.nodes.push_back(std::move(node));
    return by_hash_.emplace(expression->hash, graph_.nodes.size() - 1)->second;
  }

 private:
  Node makeNode(const ExpressionPtr& expression) {
    Node node{expression};
    if (expression->isColumn()) {
      node.position = std::ranges::find(input_, expression->column) - input_.begin();
      STOA_CHECK(node.position < input_.size());
    }
    if (expression->isConstant()) node.constant = Vector::constant(expression->type, expression->value, 1);
    for (const ExpressionPtr& argument : expression->arguments) {
      node.arguments.push_back(add(argument));
      node.costly |= graph_.nodes[node.arguments.back()].costly;
      node.costly |= !argument->isConstant() && !isNumber(argument->type.physical());
    }
    return node;
  }

  Graph& graph_;
  std::span<const ColumnId> input_;
  std::unordered_multimap<size_t, size_t> by_hash_;
};

/// Evaluates nodes over a block's rows, or over those of another frame's rows that take a branch.
class Frame {
 public:
  Frame(const Graph& graph, const Block& block) : graph_(graph), block_(block), rows_(block.rows), kept_(graph.slots) {}
  Frame(Frame& outer, Rows selected)
      : graph_(outer.graph_),
        block_(outer.block_),
        outer_(&outer),
        selected_(selected),
        rows_(selected.size()),
        kept_(graph_.slots) {}

  Vector evaluate(size_t index) {
    const Node& node = graph_.nodes[index];
    if (node.slot == kNoSlot) return compute(index);
    if (!kept_[node.slot]) kept_[node.slot] = compute(index);
    return kept_[node.slot];
  }

 private:
  bool knows(const Node& node) const {
    return node.expression->isColumn() || (node.slot != kNoSlot && kept_[node.slot]) || (outer_ && outer_->knows(node));
  }

  Vector compute(size_t index) {
    const Node& node = graph_.nodes[index];
    if (node.constant) return Vector::constant(node.constant, rows_);
    if (outer_ && outer_->knows(node)) return gather(outer_->evaluate(index), selected_);
    if (node.expression->isColumn()) return block_.columns[node.position];
    return applyFunction(*node.expression->function, evaluateArguments(node), rows_);
  }

  std::vector<Vector> evaluateArguments(const Node& call) {
    const auto skips_rows = [&](size_t index) {
      return graph_.nodes[index].costly || graph_.nodes[index].expression->can_throw;
    };
    const bool branches = call.expression->function->branching != Branching::None && rows_ > 0;
    if (branches && std::any_of(call.arguments.begin() + 1, call.arguments.end(), skips_rows)) {
      return evaluateBranches(call);
    }
    std::vector<Vector> arguments;
    arguments.reserve(call.arguments.size());
    for (const size_t index : call.arguments) arguments.push_back(evaluate(index));
    return arguments;
  }

  std::vector<Vector> evaluateBranches(const Node& call) {
    const Branching branching = call.expression->function->branching;
    std::vector<Vector> arguments;
    Mask undecided(rows_, 1);
    while (true) {
      arguments.push_back(evaluateFor(call.arguments[arguments.size()], undecided));
      if (arguments.size() == call.arguments.size()) return arguments;
      Mask decided = markRows(arguments.back(), branching != Branching::UntilFalse);
      keepMarks(decided, undecided.data());
      removeMarks(undecided, decided.data());
      if (branching == Branching::Cases) arguments.push_back(evaluateFor(call.arguments[arguments.size()], decided));
    }
  }

  /// Right for the `needed` rows, and any valid value in the others.
  Vector evaluateFor(size_t index, const Mask& needed) {
    const Node& node = graph_.nodes[index];
    const Expression& expression = *node.expression;
    if (knows(node) || (!expression.can_throw && !node.costly)) return evaluate(index);
    const Selection selected = selectMarked(needed);
    if (selected.empty()) return Vector::constant(expression.type, expression.type.defaultValue(), rows_);
    if (selected.size() == rows_ || (!expression.can_throw && selected.size() > rows_ / 4)) return evaluate(index);
    return spread(Frame(*this, selected).evaluate(index), selected, rows_);
  }

  const Graph& graph_;
  const Block& block_;
  Frame* outer_ = nullptr;
  Rows selected_;
  size_t rows_;
  std::vector<Vector> kept_;
};
}  // namespace

struct Evaluator::Program {
  Graph graph;
  std::vector<size_t> results;
};

Evaluator::Evaluator(std::span<const ExpressionPtr> expressions, std::span<const ColumnId> input) {
  auto program = std::make_shared<Program>();
  GraphBuilder builder(program->graph, input);
  for (const ExpressionPtr& expression : expressions) program->results.push_back(builder.add(expression));
  program_ = std::move(program);
}

Block Evaluator::evaluate(const Block& block) const {
  Frame frame(program_->graph, block);
  Block result{.rows = block.rows};
  result.columns.reserve(program_->results.size());
  for (const size_t index : program_->results) result.columns.push_back(frame.evaluate(index));
  return result;
}

Selection Evaluator::select(const Block& block) const {
  STOA_CHECK(program_->results.size() == 1);
  const Vector condition = Frame(program_->graph, block).evaluate(program_->results[0]);
  if (condition.isFlat() && condition.type() == PhysicalType::UInt8) return selectTrue(condition);
  return selectMarked(markRows(condition));
}

Value evaluateConstant(const ExpressionPtr& expression) {
  if (expression->isConstant()) return expression->value;
  return Evaluator({&expression, 1}, {}).evaluate(Block{.rows = 1}).columns[0].valueAt(0);
}
}  // namespace stoa
