// Computes expressions over blocks.
#pragma once
#include "common/vectors/vector.h"
#include "engine/expressions/expression.h"

namespace stoa {
/// Owns all that functions share: NULLs, constants, running once per used dictionary entry, computing a repeated
/// subexpression once, and keeping rows away from branches that they do not take. Thread-safe, and cheap to copy.
class Evaluator {
 public:
  /// `input` says which column stands at each position of the blocks.
  Evaluator(std::span<const ExpressionPtr> expressions, std::span<const ColumnId> input);

  /// One column for each expression, in any encoding. Columns of `block` that no expression reads may be absent.
  Block evaluate(const Block& block) const;
  /// The rows for which the only expression, of any number type, is neither 0 nor NULL.
  Selection select(const Block& block) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};
}  // namespace stoa
